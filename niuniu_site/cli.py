"""`manage.py` in a checkout, `niuniu` when installed."""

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
    try:
        execute_from_command_line()
    except ImproperlyConfigured as error:
        print(error, file=sys.stderr)
        sys.exit(2)
