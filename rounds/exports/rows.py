"""A round as rows of a table, one for each hand, under `EXPORT_HEADER`."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from rounds.models import Source
from rounds.queries.documents import local_time
from rounds.records.round import RoundRecord
from rules import RuleSet

Cell = str | int | float | None
_ROBOT = {None: None, True: "yes", False: "no"}


def rows_of(
    record: RoundRecord, source: Source, text: Callable[[str], str], amount: Callable[[int], Cell]
) -> Iterator[tuple[Cell, ...]]:
    """`text` guards whatever a user wrote, and `amount` spells hundredths."""
    where = text(record.ref), local_time(record.played_at, source), text(record.table)
    rules, status, source_name = _rules_cell(record.rules.rule_set), record.status.value, text(source.name)
    for hand in record.hands:
        yield (
            *where,
            hand.seat,
            text(hand.player),
            text(hand.display_name),
            _ROBOT[hand.robot],
            "banker" if hand.banker else "player",
            str(hand.cards),
            None if hand.bet is None else amount(hand.bet),
            record.bid if hand.banker else None,
            None if hand.balance is None else amount(hand.balance),
            text(hand.claimed_type),
            None if hand.paid is None else amount(hand.paid),
            rules,
            hand.type.key,
            hand.outcome,
            amount(hand.due),
            amount(hand.net),
            status,
            source_name,
        )


@lru_cache(maxsize=64)
def _rules_cell(rules: RuleSet) -> str:
    """A stored name could mean other rules elsewhere, or later."""
    return rules.preset_name or rules.canonical_json
