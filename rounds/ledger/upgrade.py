"""Brings what an earlier release derived in line with today's rules, where a migration's SQL cannot."""

from contextlib import suppress

from rounds.core.settlements import SettlementKind
from rounds.ledger.damage import RoundDamaged
from rounds.ledger.derived import derive_again
from rounds.ledger.load import load_rounds
from rounds.models import Correction, Source


def tell_awards_apart() -> None:
    """Derive each adjusted round again. Until release 1.2, an award counted as points in the wrong hands."""
    adjusted = Correction.objects.filter(kind=SettlementKind.ADJUST.value).values_list("round", "source")
    sources = Source.objects.in_bulk()
    for round_id, source_id in sorted(set(adjusted)):
        # A damaged round must not stop the upgrade. The audit reports it.
        with suppress(RoundDamaged):
            as_counted = load_rounds([round_id])
            for record in as_counted:
                for stake in record.stakes:
                    stake.awarded = 0
            derive_again(sources[source_id], as_counted)
