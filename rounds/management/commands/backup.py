from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

from rounds.ledger.backups import back_up
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Copy the database and the keys to a new folder, while the site runs."
    # A database from an older version is just what needs a backup, before it is migrated.
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="made if need be; it must be empty")

    def handle(self, *args: Any, **options: Any) -> None:
        if not connection.introspection.table_names():
            self.stop(_("The database is empty: nothing to back up. Check NIUNIU_DATA and DATABASE_URL."))
        copy = back_up(folder=options["folder"].expanduser())
        if not (copy.parent / settings.SIGNING_KEY_FILE.name).exists():
            self.stderr.write(_("The signing key is missing from the data folder, and so from this backup."))
        self.stdout.write(
            _("Backed up to %(folder)s. It holds the keys: keep it private.") % {"folder": copy.parent}
        )
