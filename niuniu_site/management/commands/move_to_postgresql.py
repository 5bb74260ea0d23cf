from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils.translation import gettext as _

from niuniu_site.moving import move_from
from rounds.proofs.keys import load_key
from rules.management.base import ProductCommand, prepare_database


class Command(ProductCommand):
    help = (
        "Copy the data folder's SQLite database into the empty PostgreSQL database in DATABASE_URL, "
        "with ids, log and receipts intact, and audit the copy."
    )
    needs_database = False  # not before the checks: setting one up makes a signing key if there is none

    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor != "postgresql":
            self.stop(_("Set DATABASE_URL to the PostgreSQL database to move to."))
        if not settings.SQLITE_FILE.is_file():
            self.stop(
                _("There is no %(file)s. NIUNIU_DATA names the folder.") % {"file": settings.SQLITE_FILE}
            )
        load_key(settings.SIGNING_KEY_FILE)
        prepare_database()
        move_from(settings.SQLITE_FILE, self.report)
        self.stdout.write(
            _("Moved. The SQLite file takes no more records: keep DATABASE_URL set from now on.")
        )
        call_command("audit", "--all", stdout=self.stdout, stderr=self.stderr)

    def report(self, table: str, rows: int) -> None:
        if rows:
            self.stderr.write(f"{rows:>12,}  {table}", str)
