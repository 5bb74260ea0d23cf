"""Is the deck rigged? The verdict in plain words, and the evidence under it."""

from math import sqrt
from typing import NamedTuple

from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from rounds.pages.reports.charts import odds_chart
from rounds.pages.reports.figures import subject, written
from rounds.pages.reports.frame import Shown, address, report_page
from rounds.pages.reports.listing import csv_url, listing
from rounds.reports.deck import CARDS, card_rows_of, type_rows_of
from rounds.reports.fairness import FAIRNESS, STRENGTHS, fairness_of
from rounds.reports.report import Kind, Row
from rounds.reports.selection import Selection
from rounds.reports.verdict import LEAST_HANDS, LEAST_ROUNDS
from rules.engine.cards import DECK

MOST_NAMES = 20
QUESTIONS = {
    "hand_types": _("Does each hand type come up as often as it should?"),
    "specials": _("Are special hands as rare as they should be?"),
    "cards": _("Is each card dealt as often as any other?"),
    "players": _("Does every player get hands of the usual strength?"),
    "robots": _("Do robots and humans get equally strong hands?"),
}
FORMATS = {
    **dict.fromkeys(["rounds", "void", "unplayed_deals"], Kind.COUNT),
    **dict.fromkeys(["robot_strength", "human_strength"], Kind.NUMBER),
    **dict.fromkeys(["banker_win_rate", "banker_chance"], Kind.SHARE),
}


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
        "least_rounds": LEAST_ROUNDS,
        "least_hands": LEAST_HANDS,
        "most_names": MOST_NAMES,
        **{
            group: [subject(selection, {"player": name}) for name in summary[group][:MOST_NAMES]]
            for group in ("suspects", "too_weak")
        },
        "tests": [
            (QUESTIONS[row["test"]], written(Kind.P_VALUE, row["p_value"]), row["result"])
            for row in summary["tests"]
        ],
        "tests_csv_url": csv_url(selection, FAIRNESS),
        "odds": odds_chart(selection, type_rows_of(found.dealt)),
        "cells": list(map(_card_cell, card_rows_of(found.dealt))),
        "cards_csv_url": csv_url(selection, CARDS),
        "players": listing(
            selection,
            query,
            STRENGTHS,
            found.player_rows,
            title=str(_("Each player's hands against chance")),
            size=10,
        ),
        "rounds_url": address("history", selection),
        "void_url": address("history", selection, status="void"),
    }
    return Shown("fairness", str(_("Is the deck rigged?")), context)


def _card_cell(row: Row) -> CardCell:
    gap = row["seen"] - row["expected"]
    off_by = f"{gap / row['expected']:+.1%}".replace("-", "−")
    stands_out = row["expected"] >= 10 and abs(gap) > 3 * sqrt(row["expected"])
    return CardCell([DECK[row["index"]]], written(Kind.COUNT, row["seen"]), off_by, stands_out)
