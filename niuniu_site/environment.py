"""Settings from the environment. One that cannot be read is a message, never a guess or a traceback."""

import os
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("", "0", "false", "no", "off"), False
)


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def switch(name: str) -> bool:
    if (value := text(name).lower()) not in _SWITCHES:
        raise ImproperlyConfigured(f"{name} is 1 or 0, not “{value}”.")
    return _SWITCHES[value]


def choice(name: str, values: list[str]) -> str:
    """Read a setting that must be one of these values. The first is the default."""
    if (value := text(name).lower() or values[0]) not in values:
        raise ImproperlyConfigured(f"{name} is {' or '.join(values)}, not “{value}”.")
    return value


def count(name: str) -> int:
    if not (value := text(name) or "0").isdecimal():
        raise ImproperlyConfigured(f"{name} is a whole number, not “{value}”.")
    return int(value)


def database(url: str) -> dict[str, Any]:
    # The URL is not quoted back: it may hold a password.
    refusal = ImproperlyConfigured("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME.")
    if not url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise refusal
    try:
        options: dict[str, Any] = environ.Env.db_url_config(url)
    except ValueError:
        raise refusal from None
    return options
