import gzip
import json
from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils.timezone import now

from rounds.imports import importer as importing
from rounds.imports import pages as imports
from rounds.imports import queries as import_queries
from rounds.imports import services as uploads
from rounds.imports import upload_state
from rounds.imports.reading import delimited
from rounds.imports.services import advance_upload, confirm_upload, receive_upload
from rounds.models import LogEntry, Round, Source, Upload
from rounds.tests.imports.tables import CLEAN, as_xlsx, counts, imported, rows_of, write
from rounds.tests.support import OPERATOR, SAMPLES, a_round, sign_in

CLUB_LOG = (SAMPLES / "club_log.csv").read_bytes()
ZONED = CLEAN.replace(":00,", ":00Z,")


@pytest.fixture
def olga(client_of):
    return client_of("olga", "Operators")


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(uploads, "SECONDS_A_REQUEST", 0)
    monkeypatch.setattr(delimited, "CHUNK", 40_000)
    monkeypatch.setattr(importing, "CHECKED_AT_ONCE", 100)
    monkeypatch.setattr(importing, "BATCH_SIZE", 100)


def settled(client, response):
    """The page that comes once the work is done."""
    while "Continue" in response.text:
        response = client.post(response.request["PATH_INFO"], follow=True)
    return response


def upload(client, content, name="log.csv"):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return settled(client, client.post("/imports/", {"file": file, "source": "default"}, follow=True))


def act(client, page, action, **fields):
    return settled(client, client.post(page.request["PATH_INFO"], {"action": action, **fields}, follow=True))


def change(client, page, **fields):
    shown = {
        field.name: field.value() for field in page.context["form"] if field.value() not in (None, False)
    }
    return act(client, page, "options", **shown | fields)


def confirm(client, page, **fields):
    return act(client, page, "confirm", seen=page.context["state"].fingerprint, **fields)


def test_nothing_is_recorded_before_the_preview_is_confirmed(olga, small_steps):
    preview = upload(olga, gzip.compress(CLUB_LOG), "log.csv.gz")
    summary = preview.context["summary"]
    assert (summary.ok, summary.flagged, summary.refused, LogEntry.objects.count()) == (380, 16, 4, 0)
    result = confirm(olga, preview)
    assert "396 new rounds" in result.text
    assert Round.objects.count() == 396
    assert not Upload.objects.get().path.exists()
    assert confirm(olga, preview).request["PATH_INFO"] == result.request["PATH_INFO"]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json"])
def test_a_worker_that_dies_in_any_step_loses_only_that_step(olga, small_steps, monkeypatch, kind):
    monkeypatch.setattr(importing, "CHECKED_AT_ONCE", 1)
    monkeypatch.setattr(importing, "BATCH_SIZE", 1)
    monkeypatch.setattr(delimited, "CHUNK", 150)
    rounds = json.dumps([a_round(), a_round("R2")])
    content = {"csv": ZONED.encode("utf-16"), "xlsx": as_xlsx(rows_of(ZONED)), "json": rounds.encode()}[kind]
    created = receive_upload(source=Source.objects.get(), name="log", content=[content], actor=OPERATOR)

    def die(_opened):
        raise SystemExit

    def finish():
        while True:
            with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
                patch.setattr(upload_state.OpenUpload, "save", die)
                advance_upload(upload=created, actor=OPERATOR)
            if not (state := advance_upload(upload=created, actor=OPERATOR)).is_working:
                return state

    state = finish()
    assert (state.progress.preview.ok, state.progress.preview.warnings) == (2, [])
    confirm_upload(upload=created, seen=state.fingerprint, force=False, actor=OPERATOR)
    assert finish().progress.result.rounds == Round.objects.count() == 2


def test_each_doubt_is_settled_in_the_form_and_remembered_for_the_source(olga, source):
    theirs = CLEAN.replace("round,", "game,").replace("paid", "coins").replace("R2", "R1")
    page = upload(olga, theirs)
    assert "A required column is missing: round" in page.text
    page = change(olga, page, column_0="round", column_8="paid")
    assert "numbers restart" in page.text
    page = change(olga, page, restart="2")
    assert "no time zone has been chosen" in page.text
    page = change(olga, page, timezone="Asia/Shanghai", remember="on")
    assert [each.ref for each in page.context["state"].progress.first_rounds] == ["T1/R1", "T2/R1"]
    source.refresh_from_db()
    assert (source.timezone, source.profile) == (
        "Asia/Shanghai",
        {"columns": {"table+game": "round", "coins": "paid"}},
    )
    assert upload(olga, theirs).context["summary"].ok == 2


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"column_2": "player"}, "only one header"),
        ({"card_codes": "nine"}, "not a card scheme"),
        ({"type_codes": "{"}, "JSON"),
    ],
)
def test_a_wrong_option_is_shown_and_not_kept(olga, fields, error):
    assert error in change(olga, upload(olga, ZONED), **fields).text
    assert Upload.objects.get().profile == {}


def test_a_doubtful_file_needs_a_tick_and_a_stale_preview_confirms_nothing(olga):
    page = upload(olga, ZONED.replace("paid", "coins"))
    assert "No round reports a payout" in confirm(olga, page).text
    newer = change(olga, page, rules="club")
    assert "options have changed" in confirm(olga, page, force="on").text
    assert not Round.objects.exists()
    assert confirm(olga, newer, force="on").context["summary"].unchecked == 2


def test_diagnosed_rules_are_saved_and_imported_under(olga, source):
    page = upload(olga, (SAMPLES / "unknown_rules.csv").read_bytes())
    assert "Work out the rules" in page.text
    page = act(olga, page, "diagnose")
    assert "R0000701, R0001101" in page.text
    page = act(olga, page, "adopt", name="house", as_default="on")
    assert confirm(olga, page).context["summary"].flagged == 2
    source.refresh_from_db()
    assert {source.rules} == set(Round.objects.values_list("rules__name", flat=True)) == {"house"}


def test_refused_rows_download_can_be_mended_and_imported(olga, tmp_path):
    spoiled = ZONED.replace("9C JH", "9C KH").replace("小马", "=cmd")
    confirm(olga, upload(olga, spoiled))
    # Refused before, and so kept only once, but this import's too.
    second = confirm(olga, upload(olga, spoiled + "\n"))
    text = b"".join(olga.get(second.request["PATH_INFO"] + "refused/").streaming_content).decode()
    assert (len(text.splitlines()), "dealt twice" in text, ",'=cmd," in text) == (4, True, True)
    assert counts(imported(write(tmp_path, text.replace("9C KH", "9C JH")))) == {"recorded": 1}


def test_limits_are_named(olga, monkeypatch):
    monkeypatch.setattr(import_queries, "LARGEST_UNPACKED", 100_000)
    assert "limit of 1 GB" in upload(olga, gzip.compress(b"\n" * 200_000)).text
    response = olga.post("/imports/", {}, CONTENT_LENGTH=str(101 << 20))
    assert (response.status_code, "100 MB" in response.text) == (413, True)
    monkeypatch.setattr(imports, "LARGEST_UPLOAD", 100)
    assert (
        "past the limit of 100 MB. Gzip it, or use the import_rounds command, which has no limit.</li>"
        in upload(olga, CLEAN).text
    )


def test_discarded_forgotten_and_lost_files_leave_nothing(olga):
    upload(olga, ZONED)
    forgotten = Upload.objects.get()
    Upload.objects.update(at=now() - timedelta(days=8))
    page = upload(olga, ZONED)
    discarded = Upload.objects.get()
    act(olga, page, "discard")
    assert [forgotten.path.exists(), discarded.path.exists()] == [False, False]
    page = upload(olga, ZONED)
    (Upload.objects.get().path / "original").unlink()
    assert "no longer on the server" in confirm(olga, page).text
    assert not Upload.objects.exists()


def test_only_operators_import_and_only_from_our_own_form(olga, client_of, make_user):
    address = upload(olga, ZONED).request["PATH_INFO"]
    auditor = client_of("ann", "Auditors")
    assert {auditor.get("/imports/").status_code, auditor.post(address).status_code} == {403}
    assert olga.get(f"/imports/{10**30}/").status_code == 404
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(make_user("otto", "Operators"))
    assert (
        forged.post("/imports/", {"file": SimpleUploadedFile("a", b"a"), "source": "default"}).status_code
        == 403
    )


def test_in_a_browser_from_upload_to_the_flagged_rounds(page, make_user, small_steps):
    def is_accessible():
        return [each["id"] for each in Axe().run(page).response["violations"]] == []

    make_user("olga", "Operators")
    sign_in(page, "olga")
    page.goto("/imports/")
    page.get_by_label("File").set_input_files(SAMPLES / "club_log.gbk.csv")
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Time zone").select_option("Asia/Shanghai")
    page.get_by_role("button", name="Read it again").click()
    page.get_by_text("Read as GB18030").wait_for()
    assert is_accessible()
    page.get_by_role("button", name="Confirm and record").click()
    page.get_by_text("396 new rounds").wait_for()
    assert is_accessible()
    page.get_by_role("link", name="See the flagged rounds").click()
    page.wait_for_url("**/rounds/*")
    assert page.locator(".round-row").count() == 16
