"""The command line's entry point, which is `manage.py` in a checkout and `niuniu` when installed."""

import atexit
import io
import os
import shutil
import sys
import tempfile

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, ManagementUtility

from niuniu_site.environment import user_folder


class Commands(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        try:
            return super().fetch_command(subcommand)
        except SystemExit:
            # Django exits with 1 for an unknown command, which here means that it found problems.
            sys.exit(2)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "niuniu_site.settings")
    # NumPy would start a thread for each core, which only spins and takes address space: we fork instead.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] == ["demo"]:
        # Decided before the settings load, so that the demo never opens the user's own records.
        os.environ["NIUNIU_DATA"] = str(user_folder() / "demo")
        os.environ["NIUNIU_DEMO"] = "1"
        os.environ.pop("DATABASE_URL", None)
    elif sys.argv[1:2] == ["verify_receipt"]:
        # Whoever checks a receipt may keep no records, and should be left with no data folder.
        os.environ["NIUNIU_DATA"] = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, os.environ["NIUNIU_DATA"])
        os.environ.pop("DATABASE_URL", None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results hold Chinese and suit signs, which a system's own encoding may lack. Programs get UTF-8.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        Commands().execute()
    except ImproperlyConfigured as error:
        print(error, file=sys.stderr)
        sys.exit(2)
