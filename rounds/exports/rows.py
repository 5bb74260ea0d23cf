"""A round as the rows of a table, in the order of `EXPORT_HEADER`."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from rounds.core.record import HandRecord, RoundRecord
from rounds.history.serializers import local_iso
from rounds.models import Source
from rounds.web.wording import known_net
from rules import RuleSet

Cell = str | int | float | None
_ROBOT = {None: None, True: "yes", False: "no"}
_CHINESE_OUTCOMES = {"win": "赢", "lose": "输", "push": "和", "": ""}


class Style(NamedTuple):
    """How a file spells its cells."""

    # Guards whatever a user wrote against being run as a formula.
    text: Callable[[str], str]
    amount: Callable[[int], Cell]
    # The reader's own players, whose rows are marked.
    own_ids: Collection[int]
    chinese: bool

    def optional(self, hundredths: int | None) -> Cell:
        return None if hundredths is None else self.amount(hundredths)


def rows_of(record: RoundRecord, source: Source, style: Style) -> Iterator[tuple[Cell, ...]]:
    text, amount = style.text, style.optional
    where = text(record.ref), local_iso(record.played_at, source), text(record.table)
    rules, status, source_name = _rules_cell(record.rules.rule_set), record.status.value, text(source.name)
    gaps = ("yes", record.hands_dealt) if record.partial else (None, None)
    commissions, findings = _commissions(record), _findings(record)
    centre = next(hand for hand in record.hands if hand.banker or _is_best(hand, record))
    for hand in record.hands:
        yield (
            *where,
            hand.seat,
            text(hand.player),
            text(hand.display_name),
            _ROBOT[hand.robot],
            "banker" if hand.banker else "player",
            str(hand.cards),
            amount(hand.bet),
            record.bid if hand.banker else None,
            amount(hand.balance),
            text(hand.claimed_type),
            amount(hand.paid),
            rules,
            hand.type.chinese if style.chinese else hand.type.key,
            _CHINESE_OUTCOMES[hand.outcome] if style.chinese else hand.outcome,
            amount(hand.due),
            amount(known_net(hand)),
            status,
            source_name,
            record.id,
            None if hand.due is None else amount(commissions.get(hand.seat, 0)),
            _multiplier(hand, centre, record.rules.rule_set),
            findings.get(hand.seat),
            record.bid,
            amount(hand.tax),
            *gaps,
            *(map(amount, hand.due_range) if hand.due is None else (None, None)),
            None,
            None,
            ("是" if style.chinese else "yes") if hand.player_id in style.own_ids else None,
        )


def _is_best(hand: HandRecord, record: RoundRecord) -> bool:
    return not record.rules.rule_set.has_banker and hand.outcome in ("win", "")


def _multiplier(hand: HandRecord, centre: HandRecord, rules: RuleSet) -> int | None:
    """The multiplier of the hand's duel, which is the winner's. The centre has many duels, and so none."""
    if hand is centre:
        return None
    if hand.outcome == "push":
        return 0
    return rules.multipliers[hand.type if hand.outcome == "win" else centre.type]


def _commissions(record: RoundRecord) -> dict[int, int]:
    """What the rules take from each seat. Only the total is stored, so the round is settled again."""
    if not record.commission:
        return {}
    results = record.explained().hands
    return {hand.seat: result.commission for hand, result in zip(record.hands, results, strict=True)}


def _findings(record: RoundRecord) -> dict[int, str]:
    codes: dict[int, str] = {}
    for code, hand in record.findings:
        codes[hand.seat] = f"{codes.get(hand.seat, '')} {code}".lstrip()
    return codes


@lru_cache(maxsize=64)
def _rules_cell(rules: RuleSet) -> str:
    """A preset's name, or else the options: a stored name could mean other rules elsewhere, or later."""
    return rules.preset_name or rules.canonical_json
