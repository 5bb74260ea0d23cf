"""Other people's exports of one log, each with a trait of its own: checked, and then imported."""

import json

import pytest

from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.models import Source
from rounds.tests.imports.tables import imported, run
from rounds.tests.support import OPERATOR


def outcome_of(log, expected, folder, source):
    """What `expected.json` says of a log, as far as the check and the import show it."""
    profile, rules, options = folder / "profile.toml", folder / "rules.toml", expected["options"]
    code, out, _err = run(
        "check_log", log, *options, "--json", "--save-profile", profile, "--save-rules", rules
    )
    found = json.loads(out)
    if code == 2 and expected.get("may_stop"):
        return None
    assert (code, found["checked"]) == (1, expected["rounds"]), found["failure"]
    run("add_source", source)
    summary = imported(log, *options, "--source", source, "--profile", profile, "--rules", rules)
    source_id = Source.objects.get(name=source).pk
    stored = [each for each in all_rounds(OPERATOR, RoundFilter()) if each.source_id == source_id]
    assert summary["recorded"] == len(stored) == expected["rounds"]
    return (
        sorted(fault["ref"] for fault in found["faults"]),
        sorted(each.ref for each in stored if each.findings),
        f"{min(each.played_at for each in stored):%Y-%m-%dT%H:%M:%SZ}",
        expected["a_player"] in {hand.player for each in stored for hand in each.hands},
    )


@pytest.mark.thorough
@pytest.mark.django_db
def test_each_gives_the_rounds_of_the_reference(tmp_path, ordinary_logs):
    wrong = {}
    for number, (name, expected) in enumerate(
        json.loads((ordinary_logs / "expected.json").read_bytes()).items()
    ):
        if expected["kind"] == "same":
            try:
                outcome = outcome_of(ordinary_logs / name, expected, tmp_path, f"log{number}")
            except AssertionError as error:
                outcome = str(error)[:300]
            if outcome not in (None, (expected["faulty"], expected["faulty"], expected["first_time"], True)):
                wrong[name] = outcome
    assert not wrong
