import json

import pytest
from django.core.management import CommandError, call_command

from rounds.actor import Forbidden
from rounds.ledger.record import Recorded
from rounds.models import Correction, Proposal, RoundState
from rounds.tests.cases.steps import an_import, correct, dispute, nets, set_limit
from rounds.tests.support import a_round, send


def statuses():
    return list(RoundState.objects.order_by("pk").values_list("status", flat=True))


def test_a_withdrawn_round_frees_its_ref(source, mispaid):
    set_limit(0)
    call_command("withdraw_rounds", "--ref", "R1", "--reason", "Wrong zone.")
    assert nets(mispaid) == {"alice": 0, "bob": 0}
    assert isinstance(send(source, a_round())[0], Recorded)
    assert statuses() == ["withdrawn", "ok"]
    call_command("withdraw_rounds", "--ref", "R1", "--reason", "Wrong again.")
    assert statuses() == ["withdrawn", "withdrawn"]


def test_an_import_goes_in_batches_except_what_needs_an_auditor(source, ann, settings, capsys):
    settings.DECISIONS_AT_ONCE = 2
    imported, ids = an_import(source, 5)
    send(source, a_round("not imported"))
    dispute(ids[1])
    correct(ids[2], ann, "void")
    for withdrawn, already in ((3, 0), (0, 3)):
        with pytest.raises(CommandError) as stop:
            call_command("withdraw_rounds", "--import", imported.pk, "--reason", "Wrong rules.", "--json")
        summary = json.loads(capsys.readouterr().out)
        assert stop.value.returncode == 1
        assert (summary["withdrawn"], summary["already_withdrawn"]) == (withdrawn, already)
        assert [each["id"] for each in summary["left"]] == ids[1:3]
    assert statuses() == ["withdrawn", "ok", "void", "withdrawn", "withdrawn", "ok"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--ref", "R1", "R9", "--reason", "x"], "no round “R9”"),
        (["--ref", "\udc80", "--reason", "x"], "surrogate"),
        (["--ref", "R1", "--reason", " "], "Give a reason"),
        (["--ref", "R1", "--reason", "x", "--source", "other"], "no source"),
        (["--import", "9" * 30, "--reason", "x"], "no import"),
    ],
)
def test_a_mistake_on_the_command_line_withdraws_nothing(mispaid, arguments, says):
    with pytest.raises(CommandError, match=says) as stop:
        call_command("withdraw_rounds", *arguments)
    assert stop.value.returncode == 2
    assert not Correction.objects.exists()


def test_an_auditor_withdraws_only_a_worked_round_and_within_the_limit(mispaid, ann):
    set_limit(5)
    with pytest.raises(Forbidden, match="Only an operator"):
        correct(mispaid, ann, "withdraw")
    dispute(mispaid)
    assert isinstance(correct(mispaid, ann, "withdraw"), Proposal)
