"""`manage.py` in a checkout, `niuniu` when installed."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from niuniu_site.data_folder import user_folder


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "niuniu_site.settings")
    if sys.argv[1:2] == ["demo"]:
        # Decided before the settings load, so that the demo never opens the user's own records.
        os.environ["NIUNIU_DATA"] = str(user_folder() / "demo")
        os.environ["NIUNIU_DEMO"] = "1"
        os.environ.pop("DATABASE_URL", None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results hold Chinese and suit signs, which a system's own encoding may lack. Programs get UTF-8.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        execute_from_command_line()
    except ImproperlyConfigured as error:
        print(error, file=sys.stderr)
        sys.exit(2)
