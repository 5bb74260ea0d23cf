"""The report pages: who won, how the room is doing, what went wrong, and whether the deck is rigged."""

from functools import partial
from math import sqrt

from django.http import QueryDict
from django.utils.translation import gettext as _

from rounds.checking.fairness.wording import deal_section, tricks
from rounds.history.queries import find_rounds
from rounds.models import Player
from rounds.reports.deck import CARDS, HAND_TYPES, card_rows, type_rows
from rounds.reports.fairness import STRENGTHS, fairness_document, fairness_of, strength_rows
from rounds.reports.findings import DISPUTES, FINDINGS, FINDINGS_BY_DAY
from rounds.reports.pages.charts import by_day, count_chart, net_chart, odds_chart
from rounds.reports.pages.frame import Shown, report_page
from rounds.reports.pages.listing import cells, csv_url, listing, subject, total_of, written
from rounds.reports.report import COUNTED, HELD, Kind, Row
from rounds.reports.room import DAILY, PLAYERS, TABLES, room_rows
from rounds.reports.selection import Selection
from rounds.web.pages import Link, nickname_of
from rules.engine.cards import ALL_CARDS

_BY_ROLE = ("net", "rounds", "wins", "win_rate")
_COLUMNS = {
    "": [*_BY_ROLE, "bet", "due", "void"],
    "banker": [f"banker_{key}" for key in _BY_ROLE],
    "player": [*(f"player_{key}" for key in _BY_ROLE), "bet"],
}
_FORMATS = {
    **dict.fromkeys(["rounds", "rounds_searched", "void", "unplayed_deals"], Kind.COUNT),
    **dict.fromkeys(["robot_strength", "human_strength"], Kind.NUMBER),
    **dict.fromkeys(["banker_win_rate", "banker_chance"], Kind.SHARE),
}
MOST_NAMES = 20


@report_page
def players(selection: Selection, query: QueryDict) -> Shown:
    labels = {"": _("All rounds"), "banker": _("As banker"), "player": _("As player")}
    if selection.player:
        return _one_player(selection, query, labels)
    role = next((name for name in _COLUMNS if name == query.get("role")), "")
    keys = _COLUMNS[role]
    table = partial(listing, selection, query, keys=keys, ordering=f"-{keys[0]}", size=50, role=role)
    return "players", {
        "title": _("Players"),
        "roles": [
            Link(label, selection.url("players", role=key), key == role) for key, label in labels.items()
        ],
        "players": table(PLAYERS, title=labels[role]),
    }


def _one_player(selection: Selection, query: QueryDict, labels: dict[str, str]) -> Shown:
    if not (rows := PLAYERS.rows(selection)):
        return "frame", {"title": _("Players")}
    [row], days = rows, room_rows(selection, "day", with_house=False)
    nickname = nickname_of(Player.objects.get(source=selection.source, name=selection.player))
    is_both = selection.actor.is_staff and nickname != selection.player
    headings = [PLAYERS.column(key).label for key in _BY_ROLE]
    roles = {labels[role]: cells(selection, PLAYERS, row, _COLUMNS[role]) for role in ("banker", "player")}
    table = partial(listing, selection, query, keys=["net", "rounds", "bet"], ordering="-day", size=14)
    return "player", {
        "title": f"{selection.player} ({nickname})" if is_both else nickname,
        "headlines": cells(selection, PLAYERS, row, _COLUMNS[""]),
        "total": total_of(days, ["partly_checked"]),
        "chart": net_chart(by_day(days, "net")),
        "role_headings": headings,
        "roles": [(role, zip(headings, dict(found).values(), strict=False)) for role, found in roles.items()],
        "csv_url": csv_url(selection, PLAYERS.name),
        "odds": odds_chart(selection, HAND_TYPES.rows(selection)),
        "everyone_url": selection.actor.is_staff and selection.url("players", player=""),
        "fairness_url": selection.url("report_fairness"),
        "days": table(DAILY, days, title=_("By day")),
    }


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
    return "room", {
        "title": _("How is the room doing?") if of_house else _("Days and tables"),
        "headlines": cells(selection, DAILY, total, keys),
        "total": total,
        "chart": count_chart(by_day(days, "rounds")),
        "days": listing(
            selection, query, DAILY, days, title=_("By day"), keys=keys, ordering="-day", size=14
        ),
        "tables": listing(selection, query, TABLES, title=_("By table"), keys=keys, ordering="-rounds"),
    }


@report_page
def findings(selection: Selection, query: QueryDict) -> Shown:
    title, days = _("What went wrong?"), FINDINGS_BY_DAY.rows(selection)
    total = total_of(days, [column.key for column in FINDINGS_BY_DAY.columns[1:]])
    counts = ["wrong_payout", *_any_of(total, "wrong_winner", "wrong_tax"), "wrong_type"]
    keys = ["still_owed", "still_overpaid", "underpaid", "overpaid", *counts]
    table = partial(listing, selection, query, keys=keys, size=14)
    disputes = [row for row in DISPUTES.rows(selection) if row["disputes"]]
    asker = selection.actor.within(selection.source)
    if not (days or disputes or find_rounds(asker, selection.round_filter, limit=1)):
        return "frame", {"title": title}
    return "findings", {
        "title": title,
        "headlines": cells(selection, FINDINGS, total, keys),
        "chart": count_chart(by_day(days, *counts)),
        "players": table(FINDINGS, title=_("Who was underpaid, and who overpaid")),
        "days": table(FINDINGS_BY_DAY, days, title=_("By day"), ordering="-day"),
        "disputes": listing(selection, query, DISPUTES, disputes, title=_("Disputes by outcome and age")),
        "room_url": selection.url("reports"),
        "owed_url": selection.url("report_owed"),
        "total": total_of(room_rows(selection, "day", with_house=False), ["partly_checked"]),
    }


def _any_of(total: Row, *keys: str) -> list[str]:
    """The figures among these that are not zero. Most games have none of them, and are spared the columns."""
    return [key for key in keys if total.get(key)]


@report_page
def fairness(selection: Selection, query: QueryDict) -> Shown:
    assessment, dealt, look = found = fairness_of(selection)
    summary: Row = {**fairness_document(selection, found)}
    luck = _("Each player's hands against chance")
    return "fairness", {
        "title": _("Is the deck rigged?"),
        "summary": summary,
        "shown": {key: written(kind, summary[key]) for key, kind in _FORMATS.items()},
        "most_names": MOST_NAMES,
        "suspects": [subject(selection, {"player": name}) for name in assessment.suspects[:MOST_NAMES]],
        "too_weak": [subject(selection, {"player": name}) for name in assessment.too_weak[:MOST_NAMES]],
        "deal": deal_section(assessment),
        "look": look,
        "tests": [(trick, written(Kind.P_VALUE, trick.p_value)) for trick in tricks(assessment)],
        "tests_csv_url": csv_url(selection, "fairness"),
        "odds": odds_chart(selection, type_rows(dealt)),
        "cells": list(map(_card_cell, card_rows(dealt))),
        "cards_csv_url": csv_url(selection, CARDS.name),
        "players": listing(selection, query, STRENGTHS, strength_rows(assessment), title=luck, size=10),
        "rounds_url": selection.url("history", **(HELD if selection.is_personal else COUNTED)),
        "void_url": selection.url("history", status="void"),
    }


def _card_cell(row: Row) -> Row:
    gap = row["seen"] - row["expected"]
    return {
        "cards": [ALL_CARDS[row["index"]]],
        "seen": written(Kind.COUNT, row["seen"]),
        "off_by": f"{gap / row['expected']:+.1%}".replace("-", "−"),
        # By three standard deviations, where there are enough for that to mean something.
        "stands_out": row["expected"] >= 10 and abs(gap) > 3 * sqrt(row["expected"]),
    }
