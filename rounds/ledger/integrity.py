"""Checks that the rows of some rounds are still the ones that the signed log covers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import Case, Exists, F, OuterRef, Q, When

from rounds.core.record import RoundRecord
from rounds.ledger.entries import fact_entry
from rounds.ledger.log import inclusion_proofs
from rounds.ledger.rows import UNREADABLE, RoundDamaged, check_row, checked_entries
from rounds.ledger.sql import any_of
from rounds.models import Deal, Fact, Hand, LogEntry, Round, RoundFact
from rounds.models.corrections import Change
from rounds.models.guards import fact_models
from rounds.proofs.checkpoints import TreeHead
from rounds.proofs.entries import round_entry
from rounds.proofs.merkle import is_included, leaf_hash

_BOOLEANS = (True, False)


class Proven(NamedTuple):
    kind: str
    log_index: int
    entry: bytes
    proof: list[bytes]


def check_rounds(records: Sequence[RoundRecord], source_id: int, head: TreeHead) -> list[Proven]:
    """The entries of these rounds, of their deals and of every later fact about them, in log order.

    Raises `RoundDamaged` unless each is in the tree with this head.
    """
    ids = any_of(record.id for record in records)
    try:
        entries = [(one.log_index, one.id, "round", round_entry(one, head.origin)) for one in records]
        for record, fact in _facts_about(records):
            if fact.source_id != record.source_id:
                raise ValueError("a fact of another source")
            entries.append((fact.log_index, record.id, fact.entry_kind, stored_entry(fact, head.origin)))
        entries.sort()
    except UNREADABLE as error:
        # Try the rounds one at a time, so that the error names the damaged one.
        for record in records[:-1]:
            check_rounds([record], source_id, head)
        raise RoundDamaged(records[-1].id) from error
    damaged = {record.id for record in records if record.source_id != source_id}
    damaged.update(rounds_with_stray_hands(Q(round__in=ids)))
    # A fact that was removed leaves its leaf behind.
    leaves = LogEntry.objects.exclude(kind="round").filter(round__in=ids).values_list("log_index", "round")
    damaged.update(round_id for _index, round_id in set(leaves) - {entry[:2] for entry in entries})
    proofs, proven = inclusion_proofs(source_id, [index for index, *_rest in entries], head.size), []
    for (index, round_id, kind, entry), proof in zip(entries, proofs, strict=True):
        proven.append(Proven(kind, index, entry, proof))
        if not is_included(leaf_hash(entry), index, head.size, proof, head.root):
            damaged.add(round_id)
    if damaged:
        raise RoundDamaged(min(damaged))
    return proven


def _facts_about(records: Sequence[RoundRecord]) -> Iterator[tuple[RoundRecord, Fact]]:
    by_id = {record.id: record for record in records}
    by_deal = {record.dealt.deal_id: record for record in records if record.dealt}
    yield from ((by_deal[deal.pk], deal) for deal in Deal.objects.filter(pk__in=by_deal))
    for model in fact_models():
        if issubclass(model, RoundFact):
            later = model._default_manager.filter(round__in=any_of(by_id))
            yield from ((by_id[fact.round_id], fact) for fact in later)


def stored_entry(fact: Fact, origin: str) -> bytes:
    """The entry of a fact that was read back from the database. A damaged value raises `ValueError`."""
    check_row(fact)
    if isinstance(fact, Change):
        checked_entries(fact.entries)
    return fact_entry(fact, origin)


def is_logged(fact: Fact, head: TreeHead) -> bool:
    """Whether a fact other than a round is, as stored, in the tree with this head."""
    try:
        leaf = leaf_hash(stored_entry(fact, head.origin))
        [proof] = inclusion_proofs(fact.source_id, [fact.log_index], head.size)
        return is_included(leaf, fact.log_index, head.size, proof, head.root)
    except UNREADABLE:
        return False


def rounds_with_stray_hands(among: Q) -> list[int]:
    """The ids of rounds with a hand that is wrong in a way that no log entry would show.

    Such a hand has no round, another time than its round, a player of another source, a column that its kind
    of seat does not use, or a boolean that is neither true nor false, which SQLite's driver would read as
    false.
    """
    # These are plain joins. As a subquery, PostgreSQL may pair every round with every player, in memory.
    fits_round = Q(round__played_at=F("played_at"), round__partial__in=_BOOLEANS, round__shared__in=_BOOLEANS)
    may_lack_player = Q(round__partial=True) | Q(round__shared=True)
    named_or_not = Q(player__source=F("round__source")) | Q(may_lack_player, player=None)
    yes_or_no = Q(Q(robot=None) | Q(robot__in=_BOOLEANS), banker__in=_BOOLEANS, limit_unknown__in=_BOOLEANS)
    hand_or_bettor = Q(bets__isnull=True) | Q(
        cards="", type=None, claimed_type="", outcome="", limit=None, banker=False, limit_unknown=False
    )
    is_sound = Case(When(fits_round & named_or_not & yes_or_no & hand_or_bettor, then=True), default=False)
    stray = Hand.objects.alias(is_sound=is_sound).filter(is_sound=False)
    orphans = Hand.objects.exclude(Exists(Round.objects.filter(pk=OuterRef("round_id"))))
    # SQLite tries conditions in their order, and `among` rules out fewer hands than those before it.
    stray_ids, orphan_ids = (
        hands.filter(among).values_list("round_id", flat=True) for hands in (stray, orphans)
    )
    return list(stray_ids.union(orphan_ids))
