"""Programs that read, import and upload files as they did in release 1.0."""

import io
import json
import pickle

import pytest
from django.core.management import BaseCommand

from rounds.models import Import, Round
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

TABLE = """round,time,player,role,cards,bet,paid
R1,2026-03-01 20:15,阿牛,banker,AD 2S 3C 5D KH,,10
R1,2026-03-01 20:15,小马,player,4S 5S 8S 9C JH,10,-10
"""


def lines(*rounds):
    return "".join(json.dumps(each) + "\n" for each in rounds).encode()


@pytest.fixture(params=["dummy.DummyBackend", "immediate.ImmediateBackend"], ids=["no worker", "a worker"])
def receive(request, settings, source):
    from rounds.services.uploads import receive_upload

    settings.TASKS = {"default": {"BACKEND": f"django_tasks.backends.{request.param}", "QUEUES": []}}
    return lambda name, content: receive_upload(source=source, name=name, content=[content], actor=OPERATOR)


def advance(upload):
    from rounds.services.uploads import advance_upload

    state = advance_upload(upload=upload, actor=OPERATOR)
    assert not state.is_working
    return state


def test_a_file_is_read_and_its_rounds_are_found_again(source, tmp_path):
    from rounds.diagnosis.cases import Case
    from rounds.diagnosis.spool import read_cases, write_case
    from rounds.queries.imports import reading_of
    from rounds.reading.file import FileState, RoundsFile, drafts_of, opened
    from rounds.reading.scratch import Scratch

    path = tmp_path / "log.jsonl"
    path.write_bytes(lines(a_round("R1"), a_round("R2")))
    with Scratch() as scratch, opened(path, scratch) as file:
        rounds = RoundsFile(file, FileState(path.name), reading_of(source), scratch)
        while not rounds.state.copied:
            rounds.copy_some()
        position, _first, _size = next(rounds.rounds())
        assert rounds.round_after(position).read(rounds.conventions).ref == "R2"
        for draft in drafts_of(rounds):
            write_case(scratch.file("cases"), Case.of(draft))
        assert [case.ref for case in read_cases(scratch.file("cases"))] == ["R1", "R2"]


def test_the_small_readers_take_their_old_arguments(source):
    from rounds.queries.sources import conventions_of
    from rounds.reading.columns import missing_columns, read_layout
    from rounds.reading.encoding import find_encoding
    from rounds.reading.json_rounds import JsonRound
    from rounds.reading.text import head_of

    file, header = io.BytesIO(TABLE.encode("gbk")), TABLE.splitlines()[0].split(",")
    assert head_of(file, find_encoding(file, None, None)) == TABLE
    layout = read_layout(header, {}, sheet="March")
    assert (layout.sheet, layout.places["cards"]) == ("March", (4,))
    assert "missing: cards" in str(missing_columns(header[:4], {}))
    assert JsonRound(3, "{}").read(conventions_of(source)).line == 3


def test_an_import_goes_step_by_step_and_its_progress_can_be_pickled(source):
    from rounds.queries.imports import reading_of
    from rounds.reading.file import FileState
    from rounds.reading.scratch import Scratch
    from rounds.reading.stop import Stop
    from rounds.services.importing import Importer, Progress, Stage

    file = io.BytesIO(lines(a_round(alice={"paid": None}, bob={"paid": None}), {"ref": "R2"}))
    with Scratch() as scratch:
        given = {"source": source, "file": file, "reading": reading_of(source), "scratch": scratch}
        importer = Importer(**given, progress=Progress(FileState("log.jsonl")))
        with pytest.raises(Stop, match="not been checked"):
            importer.confirm(actor=OPERATOR, name="night", force=True)
        while importer.progress.stage is not Stage.CHECKED:
            importer.check_some()
        progress = pickle.loads(pickle.dumps(importer.progress))
        assert str(progress.preview.doubt(reports_payouts=False)) == str(progress.doubt)
        assert progress.preview.doubt(reports_payouts=True) is None
        importer = Importer(**given, progress=progress)
        with pytest.raises(Stop, match="No round reports a payout"):
            importer.confirm(actor=OPERATOR, name="night", force=False)
        imported = importer.confirm(actor=OPERATOR, name="night", force=True)
        assert not Round.objects.exists()
        while progress.stage is Stage.RECORDING:
            importer.record_some(actor=OPERATOR)
    assert (progress.result.recorded, progress.result.refused) == (1, 1)
    assert Round.objects.get().imported == Import.objects.get(name="night") == imported


def test_a_command_with_the_reading_options_gets_one_file(tmp_path):
    from rounds.management.reading_options import add_reading_options

    parser = BaseCommand().create_parser("niuniu", "ours")
    add_reading_options(parser)
    assert parser.parse_args([str(tmp_path)]).file == tmp_path


def test_an_upload_is_given_its_zone_confirmed_and_recorded(receive, source, client_of):
    from rounds.pages.imports.reading_form import ReadingForm
    from rounds.services.upload_state import UploadGone
    from rounds.services.uploads import change_reading, confirm_upload
    from rules import RulesError

    upload = receive("log.csv", TABLE.encode())
    stopped = advance(upload)
    assert stopped.option == "timezone"
    shown = {field.name: field.value() or "" for field in ReadingForm(upload, stopped)}
    form = ReadingForm(upload, stopped, shown | {"timezone": "Asia/Shanghai"})
    assert form.is_valid()
    change_reading(upload=upload, actor=OPERATOR, **form.choices)
    state = advance(upload)
    assert [record.ref for record in state.progress.first_rounds] == ["R1"]
    assert "小马" in client_of("op", "Operators").get(f"/imports/uploads/{upload.pk}/").text
    with pytest.raises(RulesError, match="have changed"):
        confirm_upload(upload=upload, seen=stopped.fingerprint, force=False, actor=OPERATOR)
    for _click in range(2):
        confirm_upload(upload=upload, seen=state.fingerprint, force=False, actor=OPERATOR)
    assert not Round.objects.exists()
    assert advance(upload).progress.result.recorded == 1
    source.refresh_from_db()
    assert (upload.finished, upload.imported, source.timezone) == (True, Round.objects.get().imported, "")
    with pytest.raises(UploadGone):
        advance(upload)


def test_an_upload_is_judged_by_other_rules_only_once_they_are_adopted(receive, source):
    from rounds.pages.imports.uploads import RulesNameForm
    from rounds.services.uploads import adopt_diagnosis, confirm_upload, diagnose_upload

    upload = receive("log.jsonl", lines(*(a_mispaid_round(f"R{number}") for number in range(6))))
    assert advance(upload).progress.preview.flagged == 6
    diagnose_upload(upload=upload, actor=OPERATOR)
    assert advance(upload).diagnosis.unexplained == []
    form = RulesNameForm({"name": "double", "as_default": "on"})
    assert form.is_valid()
    name, remember = form.cleaned_data.values()
    adopt_diagnosis(upload=upload, name=name, remember=remember, actor=OPERATOR)
    confirm_upload(upload=upload, seen=advance(upload).fingerprint, force=False, actor=OPERATOR)
    result = advance(upload).progress.result
    source.refresh_from_db()
    assert (result.recorded, result.flagged, source.rules) == (6, 0, "double")
