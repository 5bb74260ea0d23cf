"""The report pages: who won, how the room is doing, what went wrong, and whether the deck is rigged."""

from functools import partial
from math import sqrt
from typing import NamedTuple

from django.http import QueryDict
from django.utils.translation import gettext as _

from rounds.checking.fairness.wording import deal_section, tricks
from rounds.history.queries import find_rounds
from rounds.models import Player
from rounds.reports.deck import CARDS, HAND_TYPES, card_rows_of, type_rows_of
from rounds.reports.fairness import FAIRNESS, STRENGTHS, fairness_of
from rounds.reports.findings import DISPUTES, FINDINGS, FINDINGS_BY_DAY
from rounds.reports.pages.charts import by_day, count_chart, net_chart, odds_chart
from rounds.reports.pages.figures import figure, headlines, subject, total_of, written
from rounds.reports.pages.frame import Shown, address, report_page
from rounds.reports.pages.listing import Line, csv_url, listing
from rounds.reports.report import COUNTED, HELD, Kind, Row
from rounds.reports.room import DAILY, PLAYERS, PLAYERS_BY_ROLE, TABLES, room_rows
from rounds.reports.selection import Selection
from rounds.web.pages import Link, nickname_of
from rules.engine.cards import ALL_CARDS

_BY_ROLE = ("net", "rounds", "wins", "win_rate")
_COLUMNS = {
    "": [*_BY_ROLE, "bet", "due", "void"],
    "banker": [f"banker_{key}" for key in _BY_ROLE],
    "player": [*(f"player_{key}" for key in _BY_ROLE), "bet"],
}

MOST_NAMES = 20
FORMATS = {
    **dict.fromkeys(["rounds", "rounds_searched", "void", "unplayed_deals"], Kind.COUNT),
    **dict.fromkeys(["robot_strength", "human_strength"], Kind.NUMBER),
    **dict.fromkeys(["banker_win_rate", "banker_chance"], Kind.SHARE),
}


@report_page
def players(selection: Selection, query: QueryDict) -> Shown:
    return _one_player(selection, query) if selection.player else _all_players(selection, query)


def _all_players(selection: Selection, query: QueryDict) -> Shown:
    role = next((name for name in _COLUMNS if name == query.get("role")), "")
    labels = {"": _("All rounds"), "banker": _("As banker"), "player": _("As player")}
    keys = _COLUMNS[role]
    context = {
        "roles": [
            Link(label, address("players", selection, role=key), key == role) for key, label in labels.items()
        ],
        "players": listing(
            selection,
            query,
            PLAYERS_BY_ROLE[role],
            title=labels[role],
            keys=keys,
            ordering=f"-{keys[0]}",
            size=50,
        ),
    }
    return Shown("players", _("Players"), context)


def _one_player(selection: Selection, query: QueryDict) -> Shown:
    rows = PLAYERS.rows(selection)
    if not rows:
        return Shown("frame", _("Players"), {})
    [row], days = rows, room_rows(selection, "day", with_house=False)
    headings = [PLAYERS.column(key).label for key in _BY_ROLE]
    context = {
        "headlines": headlines(selection, PLAYERS, row, _COLUMNS[""]),
        "total": total_of(days, ["partly_checked"]),
        "chart": net_chart(by_day(days, "net")),
        "roles": [
            Line(
                label, [figure(selection, PLAYERS.column(f"{role}_{key}"), row) for key in _BY_ROLE], headings
            )
            for role, label in {"banker": _("As banker"), "player": _("As player")}.items()
        ],
        "role_headings": headings,
        "csv_url": csv_url(selection, PLAYERS),
        "odds": odds_chart(selection, HAND_TYPES.rows(selection)),
        "everyone_url": address("players", selection, player="") if selection.actor.is_staff else "",
        "fairness_url": address("report_fairness", selection),
        "days": listing(
            selection,
            query,
            DAILY,
            days,
            title=_("By day"),
            keys=["net", "rounds", "bet"],
            ordering="-day",
            size=14,
        ),
    }
    player = Player.objects.get(source=selection.source, name=selection.player)
    nickname = nickname_of(player)
    is_both = selection.actor.is_staff and nickname != player.name
    return Shown("player", f"{player.name} ({nickname})" if is_both else nickname, context)


@report_page
def room(selection: Selection, query: QueryDict) -> Shown:
    of_house = ["house", "commission", "unexplained"] if selection.actor.sees_all_players else []
    days = DAILY.rows(selection)
    total = total_of(days, [column.key for column in DAILY.columns[1:]])
    keys = [
        *("rounds", "bet", *(["net"] if selection.is_personal else []), *of_house),
        *_any_of(total, "unexplained_tax", "rounded_up", "rounded_down"),
        *("flagged", *_any_of(total, "partly_checked"), "void"),
    ]
    table = partial(listing, selection, query, keys=keys)
    context = {
        "headlines": headlines(selection, DAILY, total, keys),
        "total": total,
        "chart": count_chart(by_day(days, "rounds")),
        "days": table(DAILY, days, title=_("By day"), ordering="-day", size=14),
        "tables": table(TABLES, title=_("By table"), ordering="-rounds"),
    }
    return Shown("room", _("How is the room doing?") if of_house else _("Days and tables"), context)


@report_page
def findings(selection: Selection, query: QueryDict) -> Shown:
    days = FINDINGS_BY_DAY.rows(selection)
    total = total_of(days, [column.key for column in FINDINGS_BY_DAY.columns[1:]])
    counts = ["wrong_payout", *_any_of(total, "wrong_winner", "wrong_tax"), "wrong_type"]
    keys = ["still_owed", "still_overpaid", "underpaid", "overpaid", *counts]
    table = partial(listing, selection, query, keys=keys, size=14)
    disputes = [row for row in DISPUTES.rows(selection) if row["disputes"]]
    asker = selection.actor.within(selection.source)
    if not (days or disputes or find_rounds(asker, selection.round_filter, limit=1)):
        return Shown("frame", _("What went wrong?"), {})
    context = {
        "headlines": headlines(selection, FINDINGS, total, keys),
        "chart": count_chart(by_day(days, *counts)),
        "players": table(FINDINGS, title=_("Who was underpaid, and who overpaid")),
        "days": table(FINDINGS_BY_DAY, days, title=_("By day"), ordering="-day"),
        "disputes": listing(selection, query, DISPUTES, disputes, title=_("Disputes by outcome and age")),
        "room_url": address("reports", selection),
        "owed_url": address("report_owed", selection),
        "total": total_of(room_rows(selection, "day", with_house=False), ["partly_checked"]),
    }
    return Shown("findings", _("What went wrong?"), context)


def _any_of(total: Row, *keys: str) -> list[str]:
    """The figures among these that are not zero. Most games have none of them, and are spared the columns."""
    return [key for key in keys if total.get(key)]


class CardCell(NamedTuple):
    cards: list[int]
    seen: str
    off_by: str
    stands_out: bool


@report_page
def fairness(selection: Selection, query: QueryDict) -> Shown:
    found = fairness_of(selection)
    summary = found.summary
    context = {
        "summary": summary,
        "shown": {key: written(kind, summary[key]) for key, kind in FORMATS.items()},
        "most_names": MOST_NAMES,
        **{
            group: [subject(selection, {"player": name}) for name in summary[group][:MOST_NAMES]]
            for group in ("suspects", "too_weak")
        },
        "deal": deal_section(found.assessment),
        "look": found.look,
        "tests": [(trick, written(Kind.P_VALUE, trick.p_value)) for trick in tricks(found.assessment)],
        "tests_csv_url": csv_url(selection, FAIRNESS),
        "odds": odds_chart(selection, type_rows_of(found.dealt)),
        "cells": list(map(_card_cell, card_rows_of(found.dealt))),
        "cards_csv_url": csv_url(selection, CARDS),
        "players": listing(
            selection,
            query,
            STRENGTHS,
            found.player_rows,
            title=_("Each player's hands against chance"),
            size=10,
        ),
        "rounds_url": address("history", selection, **(HELD if selection.is_personal else COUNTED)),
        "void_url": address("history", selection, status="void"),
    }
    return Shown("fairness", _("Is the deck rigged?"), context)


def _card_cell(row: Row) -> CardCell:
    gap = row["seen"] - row["expected"]
    off_by = f"{gap / row['expected']:+.1%}".replace("-", "−")
    stands_out = row["expected"] >= 10 and abs(gap) > 3 * sqrt(row["expected"])
    return CardCell([ALL_CARDS[row["index"]]], written(Kind.COUNT, row["seen"]), off_by, stands_out)
