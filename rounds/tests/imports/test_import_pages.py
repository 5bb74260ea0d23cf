"""From an upload to its report, its preview and its record. In these tests the worker's jobs run at once."""

import gzip
import json
from datetime import timedelta
from random import Random

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils.timezone import now

from benchmarks.random_layouts import random_log
from rounds.imports.queries import WORK_OUT
from rounds.jobs.running import run_next
from rounds.models import Import, LogEntry, Round, Source, Upload
from rounds.sources.services import change_source
from rounds.tests.imports.tables import CLEAN, counts, imported, run, write
from rounds.tests.support import OPERATOR, SAMPLES, a_round, a_shared_round, record, sign_in
from rules import RuleSet
from rules.services import add_rules

CLUB_LOG = (SAMPLES / "club_log.csv").read_bytes()
ZONED = CLEAN.replace(":00,", ":00Z,")
# The game takes 5% of a win, and a last round is paid as if it took 20%.
RAKED = "".join(
    json.dumps(
        a_round(
            f"R{number}",
            alice={"cards": "4S 5S 8S 9C JH", "paid": -100},
            bob={"cards": "AD 2S 3C 5D KH", "bet": 100, "paid": paid},
        )
    )
    + "\n"
    for number, paid in enumerate([95] * 9 + [80])
)


@pytest.fixture
def olga(client_of):
    return client_of("olga", "Operators")


def upload(client, content, name="log.csv", **fields):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post("/imports/", {"file": file, "source": "default", **fields}, follow=True)


def act(client, page, action, **fields):
    return client.post(page.request["PATH_INFO"], {"action": action, **fields}, follow=True)


def shown(form):
    return {field.name: field.value() for field in form if field.value() not in (None, False)}


def change(client, page, **fields):
    return act(client, page, "options", **shown(page.context["form"]) | fields)


def confirm(client, page, **fields):
    return act(client, page, "confirm", **shown(page.context["confirming"]) | fields)


def test_nothing_is_recorded_before_the_preview_is_confirmed(olga):
    preview = upload(olga, gzip.compress(CLUB_LOG), "log.csv.gz")
    summary = preview.context["summary"]
    assert (summary.ok, summary.flagged, summary.refused, LogEntry.objects.count()) == (380, 16, 4, 0)
    assert "The log has 400 rounds" in preview.text
    report = olga.get(preview.request["PATH_INFO"] + "?report", headers={"Accept-Language": "zh-hans"})
    assert "日志共有400局" in report.text
    result = confirm(olga, preview)
    assert ("396 new rounds" in result.text, Round.objects.count()) == (True, 396)
    assert not Upload.objects.get().path.exists()
    assert confirm(olga, preview).request["PATH_INFO"] == result.request["PATH_INFO"]


def test_one_button_saves_an_unknown_layout_and_its_rules_and_imports(olga, source):
    log = random_log(
        Random(2), 130, shape="nested", time="seconds", rules="club", commission=3, banker="flag"
    )
    page = upload(olga, log.text, log.name)
    assert "The layout was worked out" in page.text
    assert confirm(olga, page, rules_name="house").context["summary"].flagged == len(log.mispaid)
    source.refresh_from_db()
    # A round that the log cannot decide is kept under the rules that excuse it.
    assert (source.rules, Round.objects.filter(rules__name="house").count() >= 128) == ("house", True)
    assert "roles" in source.profile
    assert upload(olga, log.text, log.name).context["summary"].known == 130


def test_a_file_in_a_new_layout_can_be_read_without_the_sources_profile(olga, source):
    change_source(source=source, actor=OPERATOR, profile={"mapping": ".game // empty"})
    page = upload(olga, RAKED, "log.jsonl")
    assert "Read it without the saved profile" in page.text
    page = act(olga, page, "afresh")
    assert (page.context["summary"].recorded, "without the saved profile" in page.text) == (10, False)
    source.refresh_from_db()
    assert "mapping" in source.profile


def test_the_preview_shows_no_net_for_a_box(olga):
    page = upload(olga, json.dumps(a_shared_round()), "log.jsonl").text
    assert ("<bdi>Seat 2</bdi>" in page, '<span class="net">Loses</span>' in page) == (True, True)


def test_rules_are_not_saved_over_others_of_that_name(olga):
    add_rules(name="house", rule_set=RuleSet.preset("club"), by="test", with_odds=False)
    page = confirm(olga, upload(olga, RAKED, "log.jsonl"), rules_name="house")
    assert ("Choose another name" in page.text, Round.objects.count()) == (True, 0)
    assert "autofocus" in str(page.context["confirming"]["rules_name"])
    assert confirm(olga, page, rules_name="raked").context["summary"].flagged == 1


def test_a_file_that_departs_from_its_sources_rules_is_not_quietly_excused(olga, source):
    record(source, a_round("earlier"))
    page = upload(olga, RAKED, "log.jsonl")
    assert page.context["summary"].flagged == 10
    page = change(olga, page, rules=WORK_OUT)
    assert confirm(olga, page).context["summary"].flagged == 1
    source.refresh_from_db()
    assert source.rules == "classic"


def test_rules_and_options_are_fixed_when_it_is_confirmed(olga, source, settings):
    add_rules(name="house", rule_set=RuleSet.preset("classic"), by="test", with_odds=False)
    change_source(source=source, actor=OPERATOR, rules="house")
    page = upload(olga, ZONED)
    settings.RUN_JOBS_AT_ONCE = False
    assert "Waiting for its turn" in confirm(olga, page).text
    add_rules(name="house", rule_set=RuleSet.preset("crazy"), by="test", with_odds=False)
    change_source(source=source, actor=OPERATOR, rules="club")
    run_next()
    assert set(Round.objects.values_list("rules__name", "rules__version")) == {("house", 1)}


def test_each_doubt_is_settled_in_the_form_and_remembered_for_the_source(olga, source):
    theirs = CLEAN.replace("round,", "game,").replace("paid", "coins").replace("R2", "R1")
    page = upload(olga, theirs)
    assert "A required column is missing: round" in page.text
    page = change(olga, page, column_0="round", column_8="paid")
    assert "numbers restart" in page.text
    page = change(olga, page, restart="2")
    assert "which zone they are in" in page.text
    assert ('href="#id_timezone"' in page.text, "autofocus" in page.text) == (True, False)
    page = change(olga, page, timezone="Asia/Shanghai", remember="on")
    assert [found.ref for found in page.context["preview"].findings.first_rounds] == ["T1/R1", "T2/R1"]
    source.refresh_from_db()
    assert (source.timezone, source.profile) == (
        "Asia/Shanghai",
        {"columns": {"table+game": "round", "coins": "paid"}},
    )
    assert upload(olga, theirs).context["summary"].ok == 2


@pytest.mark.parametrize(
    ("before", "ticked", "after"),
    [
        ("", {}, "Asia/Shanghai"),
        ("UTC", {"change_zone": "off"}, "UTC"),
        ("UTC", {"change_zone": "on"}, "Asia/Shanghai"),
    ],
)
def test_the_zone_of_the_preview_reaches_the_sources_reports(olga, source, before, ticked, after):
    change_source(source=source, actor=OPERATOR, timezone=before)
    page = change(olga, upload(olga, CLEAN), timezone="Asia/Shanghai")
    assert ("count their days in UTC" in page.text) == bool(before)
    if before:
        assert confirm(olga, page).context["confirming"].errors.keys() == {"change_zone"}
    confirm(olga, page, **ticked)
    source.refresh_from_db()
    assert (source.timezone, Round.objects.count()) == (after, 2)


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"column_2": "player"}, "only one header"),
        ({"card_codes": "nine"}, "not a card scheme"),
        ({"type_codes": "{"}, "JSON"),
    ],
)
def test_a_wrong_option_is_shown_and_not_kept(olga, fields, error):
    page = change(olga, upload(olga, ZONED), **fields).text
    assert (error in page, page.count(" autofocus")) == (True, 1)
    assert Upload.objects.get().profile == {}


def test_a_doubtful_file_needs_a_tick_and_a_stale_preview_confirms_nothing(olga):
    page = upload(olga, ZONED.replace("paid", "coins"))
    assert "No round reports a payout" in confirm(olga, page).text
    newer = change(olga, page, rules="club")
    assert "options have changed" in confirm(olga, page, force="on").text
    assert not Round.objects.exists()
    assert confirm(olga, newer, force="on").context["summary"].unchecked == 2


def test_differing_rounds_replace_those_on_record_after_a_preview(olga):
    confirm(olga, upload(olga, ZONED.replace("T2", "T9")))
    page = act(olga, upload(olga, ZONED), "replace", reason="The table was mistyped.")
    assert (page.context["summary"].replaced_refs, Round.objects.count()) == (["R2"], 2)
    assert "The table was mistyped." in page.text
    result = confirm(olga, page).text
    assert ("1 round took the place" in result, "0 new rounds" in result) == (True, False)
    assert sorted(Round.objects.filter(state__vacated=0).values_list("table", flat=True)) == ["T1", "T2"]


def test_an_imports_page_keeps_its_result_and_says_what_happened_since(olga):
    confirm(olga, upload(olga, ZONED))
    again = confirm(olga, upload(olga, ZONED))
    assert (again.context["summary"].recorded, "imported again" in again.text) == (2, True)
    assert run("withdraw_rounds", "--import", Import.objects.get().pk, "--reason", "Wrong zone")[0] == 0
    page = olga.get(again.request["PATH_INFO"])
    assert (page.context["summary"].recorded, "2 rounds of this import have since" in page.text) == (2, True)


def test_the_list_tells_withdrawn_overlapping_and_repeated_imports_apart(olga):
    confirm(olga, upload(olga, ZONED))
    first = Import.objects.get()
    confirm(olga, upload(olga, ZONED.replace("R2", "R3")))
    assert olga.get("/imports/").text.count("Has rounds in common with") == 2
    assert run("withdraw_rounds", "--import", first.pk, "--reason", "Wrong file")[0] == 0
    page = olga.get("/imports/").text
    assert (page.count(">Withdrawn<"), "Has rounds in common with" in page) == (1, False)
    again = confirm(olga, upload(olga, ZONED))
    assert again.context["imported"] != first
    assert (again.context["summary"].recorded, "withdrawn" in again.text) == (1, False)


def test_refused_rows_download_can_be_mended_and_imported(olga, tmp_path):
    spoiled = ZONED.replace("9C JH", "9C KH").replace("小马", "=cmd")
    confirm(olga, upload(olga, spoiled))
    # Refused before, and so kept only once, but this import's too.
    second = confirm(olga, upload(olga, spoiled + "\n"))
    text = b"".join(olga.get(second.request["PATH_INFO"] + "refused/").streaming_content).decode()
    assert (len(text.splitlines()), "dealt twice" in text, ",'=cmd," in text) == (4, True, True)
    assert counts(imported(write(tmp_path, text.replace("9C KH", "9C JH")))) == {"recorded": 1}


def test_a_source_is_added_with_its_first_file(olga):
    assert "without a slash" in upload(olga, ZONED, new_source="a/b").text
    assert "empty" in upload(olga, "", new_source="typo").text
    for _click in range(2):
        page = upload(olga, ZONED, new_source=" 东风 ")
    confirm(olga, page)
    assert set(Source.objects.values_list("name", flat=True)) == {"default", "东风"}
    assert set(Round.objects.values_list("source__name", flat=True)) == {"东风"}


def test_limits_are_named(olga, settings):
    settings.LARGEST_UNPACKED_UPLOAD = 100_000
    assert "limit of 1 GB" in upload(olga, gzip.compress(b"\n" * 200_000)).text
    response = olga.post("/imports/", {}, CONTENT_LENGTH=str(110 << 20))
    assert (response.status_code, "100 MB" in response.text) == (413, True)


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


def test_a_machine_that_lacks_the_file_leaves_the_upload_alone(olga, settings, tmp_path):
    page, own = upload(olga, ZONED), settings.DATA_DIR
    settings.DATA_DIR = tmp_path
    assert "no longer on the server" in olga.get(page.request["PATH_INFO"], follow=True).text
    settings.DATA_DIR = own
    assert confirm(olga, page).context["summary"].recorded == 2


def test_only_operators_import_and_only_from_our_own_form(olga, client_of, make_user):
    address = upload(olga, ZONED).request["PATH_INFO"]
    auditor = client_of("ann", "Auditors")
    assert {auditor.get(page).status_code for page in ("/imports/", f"{address}?report")} == {403}
    assert auditor.post(address).status_code == 403
    assert olga.get(f"/imports/{10**30}/").status_code == 404
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(make_user("otto", "Operators"))
    assert (
        forged.post("/imports/", {"file": SimpleUploadedFile("a", b"a"), "source": "default"}).status_code
        == 403
    )


def upload_in(page, make_user, path):
    make_user("olga", "Operators")
    sign_in(page, "olga")
    page.goto("/imports/")
    page.get_by_label("Files").set_input_files(path)
    page.get_by_role("button", name="Upload and preview").click()


def test_in_a_browser_from_upload_to_the_flagged_rounds(page, make_user):
    def violations():
        return [violation["id"] for violation in Axe().run(page).response["violations"]]

    upload_in(page, make_user, SAMPLES / "club_log.gbk.csv")
    page.get_by_label("Time zone", exact=True).select_option("Asia/Shanghai")
    page.get_by_role("button", name="Read it again").click()
    page.get_by_text("Read as GB18030").wait_for()
    assert violations() == []
    page.get_by_label("Rules", exact=True).select_option("club")
    page.get_by_role("button", name="Confirm and record").click()
    page.get_by_text("Read it again first.").wait_for()
    page.get_by_label("Rules", exact=True).select_option("")
    page.get_by_role("button", name="Confirm and record").dblclick()
    page.get_by_text("396 new rounds").wait_for()
    assert violations() == []
    page.get_by_role("link", name="See the flagged rounds").click()
    page.wait_for_url("**/rounds/*")
    assert page.locator(".round-row").count() == 16


def test_in_a_browser_a_mapping_is_tried_as_it_is_typed(page, make_user, tmp_path):
    upload_in(page, make_user, write(tmp_path, json.dumps({"game": a_round("G7")}), "log.jsonl"))
    page.get_by_text("not one that we recognise").wait_for()
    page.get_by_label("Mapping", exact=True).fill(".game")
    page.locator("#trial").get_by_role("heading", name="G7").wait_for()
    page.get_by_role("button", name="Read it again").click()
    page.get_by_role("button", name="Confirm and record").click()
    page.get_by_text("1 new round").wait_for()
