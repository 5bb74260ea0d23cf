"""Verifies a receipt offline."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.utils.translation import gettext as _

from rounds.proofs.checkpoints import VerifierKey
from rounds.proofs.errors import ProofError
from rounds.proofs.receipts import (
    LARGEST_RECEIPT,
    Verified,
    read_receipt,
    verify_receipt,
    what_is_not_proven,
    what_was_checked,
)
from rounds.web.wording import describe_finding
from rules import format_amount
from rules.engine.messages import printable, quote
from rules.management.base import FOUND_PROBLEMS, ProductCommand
from rules.wording import type_name


class Command(ProductCommand):
    help = "Check a round's receipt, with no database and no network."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument(
            "--key", metavar="VERIFIER_KEY", required=True, help="as published at /api/v1/log/SOURCE/key"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON document")

    def handle(self, *args: Any, **options: Any) -> None:
        key = VerifierKey.parse(options["key"])
        with options["file"].open("rb") as file:
            text = file.read(LARGEST_RECEIPT + 1)
        try:
            verified = verify_receipt(read_receipt(text), key)
        except ProofError as error:
            if options["json"]:
                self.print_json({"holds": False, "code": error.code, "detail": str(error)})
            else:
                self.stdout.write(str(error))
            raise CommandError(_("The receipt does not hold."), returncode=FOUND_PROBLEMS) from None
        document = _document(verified)
        if options["json"]:
            self.print_json(document)
        else:
            self._print(document)

    def _print(self, document: dict[str, Any]) -> None:
        self.stdout.write(_("The receipt of round %(ref)s holds.") % {"ref": quote(document["ref"])})
        hands = [
            _("%(name)s: %(cards)s, %(type)s; due %(due)s, net %(net)s")
            % (hand | {"name": quote(hand["name"]), "type": type_name(hand["type"])})
            for hand in document["hands"]
        ]
        sections = {
            _("Hands"): hands,
            _("Findings"): document["findings"],
            _("What was checked"): document["checked"],
            _("What this does not prove"): document["not_proven"],
        }
        for title, lines in sections.items():
            if lines:
                self.stdout.write(f"\n{title}\n" + "".join(f"  - {printable(line)}\n" for line in lines))


def _document(verified: Verified) -> dict[str, Any]:
    record = verified.record
    return {
        "holds": True,
        "origin": verified.head.origin,
        "size": verified.head.size,
        "index": record.log_index,
        "round": record.id,
        "ref": record.ref,
        "hands": [
            {
                "seat": hand.seat,
                "name": hand.name,
                "cards": str(hand.cards),
                "type": hand.type.key,
                "due": format_amount(hand.due),
                "net": format_amount(hand.net),
            }
            for hand in record.hands
        ],
        "findings": [describe_finding(finding) for finding in record.findings],
        "corrections": [correction.kind.value for correction in record.corrections],
        "checked": [str(sentence) for sentence in what_was_checked(verified)],
        "not_proven": [str(sentence) for sentence in what_is_not_proven(verified)],
    }
