"""Settings from the environment, and the data folder that it names, which has the SQLite file and the keys.

A setting that cannot be read is a message, never a guess or a traceback.
"""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from rounds.proofs.keys import create_once

_ON, _OFF = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")
CHECKOUT = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (CHECKOUT / "manage.py").exists()


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def switch(name: str) -> bool:
    if (value := text(name).lower()) not in _ON + _OFF:
        raise ImproperlyConfigured(f"{name} is 1 or 0, not “{value}”.")
    return value in _ON


def choice(name: str, values: list[str]) -> str:
    """Read a setting that must be one of these values. The first is the default."""
    if (value := text(name).lower() or values[0]) not in values:
        raise ImproperlyConfigured(f"{name} is {' or '.join(values)}, not “{value}”.")
    return value


def count(name: str) -> int:
    if not (value := text(name) or "0").isdecimal():
        raise ImproperlyConfigured(f"{name} is a whole number, not “{value}”.")
    return int(value)


def database(sqlite_file: Path) -> dict[str, Any]:
    if not (url := text("DATABASE_URL")):
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": sqlite_file}
    if url.startswith(("postgres://", "postgresql://", "sqlite://")):
        with suppress(ValueError):
            return dict(environ.Env.db_url_config(url))
    # The URL is not quoted back: it may hold a password.
    raise ImproperlyConfigured("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME.")


def user_folder() -> Path:
    if chosen := os.environ.get("NIUNIU_DATA"):
        return Path(chosen).expanduser().resolve()
    return CHECKOUT / "var" if IN_CHECKOUT else user_data_path("niuniu", appauthor=False)


def secret_key(folder: Path) -> str:
    """Django's secret key. It is made, and the folder with it, on first use."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return create_once(folder / "secret.key", secrets.token_urlsafe(50))
    except OSError as error:
        message = f"The data folder {folder} cannot be used: {error.strerror}. NIUNIU_DATA names another."
        raise ImproperlyConfigured(message) from error
