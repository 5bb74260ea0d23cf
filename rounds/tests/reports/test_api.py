import csv
import io
import subprocess
import sys

import pytest
from rest_framework.test import APIClient

from benchmarks.fairness import history
from rounds.reports.urls import ROW_REPORTS
from rounds.sources.services import add_source, change_source
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record, send

NAMES = [*(report.name for report in ROW_REPORTS), "fairness"]


def get(client, report, **filters):
    return client.get(f"/api/v1/reports/{report}/", filters)


def rows(client, report, **filters):
    return get(client, report, **filters).json()["results"]


def test_days_follow_the_clocks(source, api):
    """New York's 1 November 2025 has 24 hours, and its 2 November 25."""
    change_source(source=source, timezone="America/New_York", actor=OPERATOR)
    times = ["2025-11-02T03:59:59Z", "2025-11-02T04:00:00Z", "2025-11-03T04:59:59Z", "2025-11-03T05:00:00Z"]
    send(source, *(a_round(time, played_at=time) for time in times))
    assert [(row["day"], row["rounds"]) for row in rows(api, "daily")] == [
        ("2025-11-01", 1),
        ("2025-11-02", 2),
        ("2025-11-03", 1),
    ]
    assert rows(api, "players", since="2025-11-02T00:00:00-04:00", until="2025-11-03")[0]["rounds"] == 2


@pytest.mark.parametrize("ordering", ["", "player", "-rounds,win_rate", "-banker_win_rate"])
def test_pages_join_up_to_the_whole_list(source, api, ordering):
    send(source, *history(1, 30))
    whole = rows(api, "players", ordering=ordering)
    page = get(api, "players", ordering=ordering, limit=7).json()
    paged = page["results"]
    while page["next"]:
        page = api.get(page["next"]).json()
        paged += page["results"]
    assert paged == whole
    assert len(whole) > 40


def test_players_are_sorted_by_amount_not_by_its_text(source, api):
    send(source, a_round("R1", bob={"paid": -9}), a_round("R2", bob={"player": "cy", "paid": -100}))
    assert [row["player"] for row in rows(api, "players")] == ["alice", "bob", "cy"]
    assert [row["player"] for row in rows(api, "players", ordering="net")] == ["cy", "bob", "alice"]


def test_a_new_leader_does_not_repeat_a_row_on_the_next_page(source, api):
    record(source)
    following = get(api, "players", limit=1).json()["next"]
    record(source, a_round("R2", alice={"player": "zed", "paid": 500}))
    assert [row["player"] for row in api.get(following).json()["results"]] == ["bob"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("since", "yesterday"),
        ("until", "2026-03-01T12:00:00Z"),
        ("since", "0001-01-01"),
        ("player", "a\0b"),
        ("status", "ok"),
        ("format", "pdf"),
        ("ordering", "luck"),
        ("ordering", "net,-net"),
        ("cursor", "e30="),
        ("cursor", "WyJhIiwgImIiXQ=="),
        ("cursor", "牛"),
        ("limit", "0"),
    ],
)
def test_a_bad_parameter_is_named(source, api, name, value):
    record(source)
    response = get(api, "players", **{name: value})
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (400, name)


def test_csv_keeps_chinese_and_runs_no_formula(source, api):
    record(source, a_round(alice={"player": "陈伟"}, bob={"player": "=1+1"}, table="@T"))
    response = get(api, "players", format="csv")
    assert response["Content-Disposition"] == 'attachment; filename="players.csv"'
    content = response.getvalue()
    assert content.startswith(b"\xef\xbb\xbf")
    table = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert [(row["player"], row["net"]) for row in table] == [("陈伟", "10.00"), ("'=1+1", "-10.00")]
    assert "\n'@T,1," in get(api, "tables", format="csv").getvalue().decode()


def test_csv_has_every_row(source, api):
    send(source, *(a_round(f"R{number}", table=f"T{number}") for number in range(120)))
    assert len(get(api, "tables", format="csv").getvalue().decode().splitlines()) == 121


@pytest.mark.parametrize("name", NAMES)
def test_each_caller_sees_only_their_own(source, name, client_of, api_with_key):
    shared = record(source, a_mispaid_round("M1"))
    bob, elsewhere = (
        client_of("bo", players=["bob"]),
        api_with_key(of=add_source(name="other", actor=OPERATOR)),
    )
    alone = [get(client, name, format="csv").getvalue().decode() for client in (bob, elsewhere)]

    send(source, *history(1, 110), a_round("C1", bob={"player": "cy", "paid": 1}))
    dispute = {"round": shared.id, "player": "alice", "message": "Too much."}
    assert api_with_key().post("/api/v1/disputes/", dispute).status_code == 201
    assert [get(client, name, format="csv").getvalue().decode() for client in (bob, elsewhere)] == alone
    assert get(bob, name, player="alice").json() == get(bob, name, player="nobody").json()
    assert get(elsewhere, name, source="default").status_code == 404
    assert get(APIClient(), name).status_code == 401


def test_a_player_gets_no_figures_of_the_house(source, client_of):
    record(source, a_round(bob={"paid": -20}))
    [day] = rows(client_of("bo", players=["bob"]), "daily")
    assert (day["net"], day["house"], day["commission"], day["unexplained"]) == ("-20.00", None, None, None)


def test_someone_who_is_two_players_of_a_round_has_one_round(source, client_of):
    record(source, a_mispaid_round())
    [day] = rows(client_of("both", players=["alice", "bob"]), "daily")
    assert (day["rounds"], day["flagged"], day["bet"], day["net"]) == (1, 1, "10.00", "0.00")


def test_starting_the_site_loads_no_statistics_library():
    code = (
        "import sys, django; django.setup(); import niuniu_site.urls;"
        "print(sorted({'numpy', 'scipy'} & set(sys.modules)),"
        "'rounds.checking.fairness.verdict' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[] True\n"
