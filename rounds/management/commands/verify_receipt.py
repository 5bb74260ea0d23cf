from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from rounds.core.record import BettorRecord, RoundRecord, SeatRecord
from rounds.core.reported import format_known
from rounds.proofs import receipts
from rounds.proofs.checkpoints import VerifierKey
from rounds.proofs.errors import ProofError
from rounds.web.wording import bets_of, due_in_words, findings_in, name_of, proven_net
from rules import format_amount
from rules.engine.messages import listing, printable, quote
from rules.management.base import ProductCommand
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
            text = file.read(receipts.LARGEST_RECEIPT + 1)
        try:
            verified = receipts.verify_receipt(receipts.read_receipt(text), key)
        except ProofError as error:
            if options["json"]:
                self.print_json({"holds": False, "code": error.code, "detail": str(error)})
            else:
                self.stdout.write(str(error))
            self.fail(_("The receipt does not hold."))
        if options["json"]:
            self.print_json(_document(verified))
        else:
            self._print(verified)

    def _print(self, verified: receipts.Verified) -> None:
        record = verified.record
        self.stdout.write(_("The receipt of round %(ref)s holds.") % {"ref": quote(record.ref)})
        sections = {
            _("Hands"): [_line(hand, record) for hand in record.hands],
            _("Bettors"): [_line(bettor, record) for bettor in record.bettors],
            _("Findings"): findings_in(record),
            _("What was checked"): list(map(str, receipts.what_was_checked(verified))),
            _("What this does not prove"): list(map(str, receipts.what_is_not_proven(verified))),
        }
        for title, lines in sections.items():
            if lines:
                self.stdout.write(f"\n{title}\n" + "".join(f"  - {printable(line)}\n" for line in lines))


def _line(seat: SeatRecord, record: RoundRecord) -> str:
    net = proven_net(seat, record)
    values = {
        "name": quote(name_of(seat)),
        "due": due_in_words(seat) if seat.due is None else format_amount(seat.due),
        "net": _("unknown") if net is None else format_amount(net),
    }
    if isinstance(seat, BettorRecord):
        return _("%(name)s: %(bets)s; due %(due)s, net %(net)s") % (values | {"bets": listing(bets_of(seat))})
    values |= {"cards": str(seat.cards), "type": type_name(seat.type), "bet": format_amount(seat.stake)}
    if seat.amounts_hidden:
        return _("%(name)s: %(cards)s, %(type)s") % values
    if seat.box:
        return _("%(name)s: %(cards)s, %(type)s; all bets %(bet)s") % values
    return _("%(name)s: %(cards)s, %(type)s; due %(due)s, net %(net)s") % values


def _seat(seat: SeatRecord, record: RoundRecord, **held: object) -> dict[str, Any]:
    amounts = {"due": format_known(seat.due), "net": format_known(proven_net(seat, record))}
    return {"seat": seat.seat, "name": seat.name, **held, **amounts}


def _document(verified: receipts.Verified) -> dict[str, Any]:
    record = verified.record
    return {
        "holds": True,
        "origin": verified.head.origin,
        "size": verified.head.size,
        "index": record.log_index,
        "round": record.id,
        "ref": record.ref,
        "hands": [_seat(hand, record, cards=str(hand.cards), type=hand.type.key) for hand in record.hands],
        "bettors": [
            _seat(
                bettor, record, bets=[bet._asdict() | {"bet": format_known(bet.bet)} for bet in bettor.bets]
            )
            for bettor in record.bettors
        ],
        "findings": findings_in(record),
        "corrections": [correction.kind.value for correction in record.corrections],
        "checked": [str(sentence) for sentence in receipts.what_was_checked(verified)],
        "not_proven": [str(sentence) for sentence in receipts.what_is_not_proven(verified)],
    }
