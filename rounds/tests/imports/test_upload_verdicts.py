"""An upload's one pass, its questions, its roles, and the rules that hold from day to day."""

import csv
import json
from datetime import UTC, datetime, timedelta
from operator import ne
from random import Random

import pytest

from rounds.demo.game_server import play_round
from rounds.imports import tasks
from rounds.jobs.running import run_next
from rounds.models import Round, Upload
from rounds.sources.queries import schedule_of
from rounds.tests.imports.test_import_pages import RAKED, ZONED, act, change, confirm, upload
from rules import RuleSet


@pytest.fixture
def olga(client_of):
    return client_of("olga", "Operators")


def played(day, percent, count=120):
    random, start = Random(day), datetime(2026, 3, day, tzinfo=UTC)
    return [
        play_round(
            random,
            ref=f"D{day}-{number}",
            played_at=start + timedelta(minutes=number),
            table="T1",
            players=random.sample([f"p{player}" for player in range(12)], 3),
            rules=RuleSet.from_options({"commission_percent": percent}),
        )
        for number in range(count)
    ]


def overcharged(day, due, taken, count=120):
    """On small wins, two commissions are rounded to the same points."""
    return sum(map(ne, played(day, due, count), played(day, taken, count)))


def upload_rounds(client, rounds):
    return upload(client, "".join(json.dumps(each) + "\n" for each in rounds), "log.jsonl")


def answer(client, page, button):
    key, seen = (
        page.context["preview"].findings.schedule.unconfirmed[0].key,
        page.context["preview"].fingerprint,
    )
    assert f'name="{button}" value="{key}"' in page.text
    return act(client, page, "answer", seen=seen, **{button: key})


def foreign(rounds):
    """In a layout of its own, where both `who` and `seat_name` could be the player."""
    return [
        {
            "gid": each["ref"],
            "seats": [
                {
                    "who": hand["player"],
                    "seat_name": f"<b>{hand['player']}",
                    "boss": hand["banker"],
                    "poker": hand["cards"],
                    "chips": int(float(hand["bet"] or 0)) * each["bid"],
                    "won": float(hand["paid"]),
                }
                for hand in each["hands"]
            ],
        }
        for each in rounds
    ]


def test_a_file_is_judged_once_for_its_report_its_previews_and_its_recording(olga, monkeypatch):
    confirm(olga, upload(olga, ZONED.replace("T2", "T9")))
    passes, check_files = [], tasks.check_files
    monkeypatch.setattr(tasks, "check_files", lambda **given: passes.append(1) or check_files(**given))
    page = act(olga, upload(olga, ZONED), "replace", reason="The table was mistyped.")
    assert (confirm(olga, page).context["summary"].replaced, passes) == (1, [1])


def test_judged_rounds_that_are_lost_are_judged_again_as_they_were_confirmed(olga, settings):
    page = upload(olga, RAKED, "log.jsonl")
    settings.RUN_JOBS_AT_ONCE = False
    confirm(olga, page, rules_name="raked", remember="")
    next(Upload.objects.get().path.glob("*/findings")).write_bytes(b"from another release")
    run_next()
    assert olga.get(page.request["PATH_INFO"], follow=True).context["summary"].flagged == 1
    assert set(Round.objects.values_list("rules__name", flat=True)) == {"raked"}


def test_a_preview_that_cannot_be_read_confirms_nothing_and_can_be_made_again(olga):
    page = upload(olga, RAKED, "log.jsonl")
    (tasks.job_of(Upload.objects.get()).path / tasks.PREVIEW).write_bytes(b"from another release")
    assert ("Try again" in confirm(olga, page).text, Round.objects.count()) == (True, 0)
    assert confirm(olga, act(olga, page, "retry")).context["summary"].recorded == 10


def test_the_report_and_its_faults_outlast_the_recording(olga):
    preview = upload(olga, RAKED, "log.jsonl")
    assert 'href="?faults"' in preview.text
    before = [olga.get(preview.request["PATH_INFO"] + link).content for link in ("?report", "?faults")]
    result = confirm(olga, preview)
    assert 'href="?faults"' in result.text
    for page in (preview, result):
        links = [page.request["PATH_INFO"] + link for link in ("?report", "?faults")]
        assert [olga.get(link, follow=True).content for link in links] == before
    assert {row["ref"] for row in csv.DictReader(before[1].decode("utf-8-sig").splitlines())} == {"R9"}


def test_a_sources_rules_hold_on_the_next_day(olga, source):
    confirm(olga, upload_rounds(olga, played(1, 5)))
    assert confirm(olga, upload_rounds(olga, played(2, 5))).context["summary"].flagged == 0
    result = confirm(olga, upload_rounds(olga, played(3, 8)), force="on")
    source.refresh_from_db()
    assert result.context["summary"].flagged == overcharged(3, 5, 8) > 50
    assert (schedule_of(source).options["commission_percent"], schedule_of(source).overrides) == ("5.00", ())


@pytest.mark.parametrize("button", ["rule", "fault"])
def test_a_question_stops_the_import_until_it_is_answered_and_is_not_asked_again(olga, source, button):
    asking = upload_rounds(olga, played(1, 5, 240) + played(2, 3, 50))
    assert "Confirm and record" not in asking.text
    page = answer(olga, asking, button)
    assert "options have changed" in answer(olga, asking, "rule").text
    first = confirm(olga, page).context["summary"].flagged
    later = upload_rounds(olga, played(3, 3, 50))
    assert "That is our rule" not in later.text
    flagged = [first, later.context["summary"].flagged]
    assert flagged == [0 if button == "rule" else overcharged(day, 5, 3, 50) for day in (2, 3)]


def test_a_role_is_changed_alone_and_a_log_without_times_asks_for_its_day(olga, source):
    page = upload_rounds(olga, foreign(played(1, 0)))
    assert (page.context["form"].needed_field.name, "<b>p" in page.text) == ("date", False)
    player = page.context["preview"].findings.choices["player"]
    [other] = [
        path
        for each in player["candidates"]
        if (path := each["path"]) != player["chosen"] and path.endswith(("who", "seat_name"))
    ]
    page = change(olga, page, role_player=other, date="2026-03-05", timezone="UTC")
    assert page.context["preview"].findings.choices["player"]["chosen"] == other
    assert confirm(olga, page).context["summary"].ok == 120
    assert str(Round.objects.first().played_at.date()) == "2026-03-05"
    assert source.player_set.first().name.startswith("<b>") == other.endswith("seat_name")
    assert upload_rounds(olga, foreign(played(2, 0))).context["form"].needed_field.name == "date"
