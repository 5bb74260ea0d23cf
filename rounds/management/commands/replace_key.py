from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.ledger.safeguards import replace_key
from rounds.proofs.checkpoints import VerifierKey
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Replace a lost or leaked signing key. The change is logged, and old verifier keys stay published."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--reason", required=True, help="kept in every source's log")
        parser.add_argument(
            "--old-key", metavar="VERIFIER_KEY", help="of any source; needed if the signing key is lost"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        old_key = VerifierKey.parse(options["old_key"]) if options["old_key"] else None
        for change in replace_key(
            reason=options["reason"], old_key=old_key, actor=Actor.of_command("replace_key")
        ):
            self.stdout.write(f"{change.source}\t{change.new_key}")
        self.stderr.write(
            _("Make a new backup, and copy signing.key to every other machine that shares this database.")
        )
