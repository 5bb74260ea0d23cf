"""The folder that holds the SQLite file and the keys."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from rounds.proofs.keys import create_once

CHECKOUT = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (CHECKOUT / "manage.py").exists()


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
