"""An import that is spread over processes does what one process does."""

import pytest

from rounds.imports import importer
from rounds.ledger import cores
from rounds.models import LogEntry, Round
from rounds.sources.services import add_source
from rounds.tests.imports.tables import import_in_batches
from rounds.tests.proofs.support import problem_codes
from rounds.tests.support import OPERATOR, SAMPLES

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def import_with(monkeypatch):
    def run(processes, source, path):
        for module in (cores, importer):
            monkeypatch.setattr(module, "process_count", lambda: processes)
        return import_in_batches(source, path, 30)

    return run


def test_it_gives_the_same_summary_and_records_in_the_files_order(source, import_with):
    other = add_source(name="other", actor=OPERATOR)
    alone, spread = (
        import_with(1, source, SAMPLES / "club_log.csv"),
        import_with(2, other, SAMPLES / "club_log.csv"),
    )
    assert (spread.summary.recorded, spread.summary.refused) == (396, 4)
    assert spread.summary.document(None) == alone.summary.document(None)
    refs = Round.objects.order_by("log_index").values_list("ref", flat=True)
    assert list(refs.filter(source=other)) == list(refs.filter(source=source))
    assert problem_codes(other) == []
    assert import_with(2, other, SAMPLES / "club_log.csv").summary.known == 396


def test_a_doubt_in_the_last_batch_stops_it_before_anything_is_written(source, import_with, tmp_path):
    rows = ["round,played_at,player,role,cards,bet,paid,claimed_type"]
    for number in range(151):
        # Servers disagree on what type 13 is, so only an option can settle it.
        when, claim = "2026-03-01T20:15:00+08:00", 13 if number == 150 else 0
        rows.append(f"R{number},{when},alice,banker,AD 2S 3C 5D KH,,10,1")
        rows.append(f"R{number},{when},bob,player,4S 5S 8S 9C JH,10,-10,{claim}")
    path = tmp_path / "rounds.csv"
    path.write_text("\n".join(rows) + "\n")
    assert "line 303" in str(import_with(2, source, path).stop).lower()
    assert not LogEntry.objects.exists()
