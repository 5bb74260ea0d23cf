"""The reports in the OpenAPI document, derived from their columns."""

from functools import cache
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from rounds.checking.fairness.verdict import SIGNS, Verdict
from rounds.reports.fairness import FAIRNESS
from rounds.reports.report import Kind, Report
from rules.api.schema import AmountOut

Shape = serializers.Serializer[Any]

_FIELDS: dict[Kind, Any] = {
    Kind.TEXT: serializers.CharField,
    Kind.DAY: serializers.DateField,
    Kind.COUNT: serializers.IntegerField,
    Kind.AMOUNT: AmountOut,
    Kind.GAIN: AmountOut,
}

_ROOM = {
    **{"rounds": 1, "bet": "10.00", "net": "-10.00", "commission": "0.00", "house": "10.00"},
    **{"unexplained": "10.00", "flagged": 1, "void": 0, "unchecked": 0, "partly_checked": 0},
    **{"unexplained_tax": "0.00", "rounded_up": "0.00", "rounded_down": "0.00"},
}
_FINDINGS = {
    **{"wrong_type": 0, "wrong_payout": 1, "underpaid": "10.00", "overpaid": "0.00"},
    **{"still_owed": "10.00", "still_overpaid": "0.00", "wrong_winner": 0, "wrong_tax": 0},
}
_OWED = {"player": "bob", "uncorrected": "10.00", "unapplied": "0.00", "total": "10.00"}

# The first row of each report, after the example of POST rounds/ and a dispute of it.
EXAMPLE_ROWS: dict[str, dict[str, Any]] = {
    "players": {
        **{"player": "alice", "rounds": 1, "wins": 1, "win_rate": 1.0, "bet": "0.00", "net": "10.00"},
        **{"due": "10.00", "void": 0},
        **{"banker_rounds": 1, "banker_wins": 1, "banker_win_rate": 1.0, "banker_net": "10.00"},
        **{"player_rounds": 0, "player_wins": 0, "player_win_rate": None, "player_net": "0.00"},
    },
    "daily": {"day": "2026-03-01", **_ROOM},
    "tables": {"table": "T1", **_ROOM},
    "hand-types": {"type": "no_niu", "seen": 1, "expected": 0.6702, "share": 0.5, "chance": 0.33510327},
    "cards": {"card": "AD", "seen": 1, "expected": 0.1923, "share": 0.1, "chance": 0.01923077},
    "findings": {"player": "bob", **_FINDINGS},
    "findings/daily": {"day": "2026-03-01", **_FINDINGS},
    "owed": {**_OWED, "uncorrected_rounds": 1, "unapplied_rounds": 0},
    "owed/rounds": {"ref": "R1001", "round": 1, **_OWED},
    "disputes": {
        "state": "open",
        "disputes": 1,
        "under_a_day": 1,
        "under_a_week": 0,
        "under_30_days": 0,
        "older": 0,
    },
    # This and the next need more rounds: they are of a generated history.
    "fairness/players": {
        "player": "p40",
        "rounds": 38,
        "strength": 2.4737,
        "expected": 3.6978,
        "p_value": 0.0312,
        "corrected_p_value": 1,
    },
}

FAIRNESS_EXAMPLE: dict[str, Any] = {
    "verdict": "consistent",
    "rounds": 600,
    "threshold": 0.00125,
    "tests": [
        {"test": "hand_types", "p_value": 0.3357, "result": "consistent"},
        {"test": "specials", "p_value": 0.7984, "result": "consistent"},
        {"test": "cards", "p_value": 1, "result": "consistent"},
        {"test": "players", "p_value": 1, "result": "consistent"},
        {"test": "robots", "p_value": 0.2787, "result": "consistent"},
        {"test": "steering", "p_value": 0.7463, "result": "consistent"},
        {"test": "newcomers", "p_value": 0.5875, "result": "consistent"},
        {"test": "big_bets", "p_value": None, "result": "not_run"},
        {"test": "foresight", "p_value": None, "result": "not_run"},
        {"test": "repeated_deals", "p_value": 1, "result": "consistent"},
    ],
    "signs": [],
    "questions": [],
    "rounds_searched": 600,
    "searching": False,
    "oddities": [],
    "suspects": [],
    "too_weak": [],
    "players_tested": 56,
    "robot_strength": 3.5308,
    "human_strength": 3.711,
    "banker_win_rate": 0.7395,
    "banker_chance": 0.5193,
    "void": 0,
    "awaiting_odds": 0,
    "unplayed_deals": 0,
}


def ordering_of(report: Report) -> OpenApiParameter:
    columns = ", ".join(f"`{column.key}`" for column in report.columns)
    usual = f" By default `{report.ordering}`." if report.ordering else ""
    about = f"Any of {columns}, separated by commas; a minus puts the largest first.{usual}"
    return OpenApiParameter("ordering", description=about)


def identifier(report: Report) -> str:
    return report.name.replace("/", "_").replace("-", "_")


@cache
def row_of(report: Report) -> type[Shape]:
    fields = {
        column.key: _FIELDS.get(column.kind, serializers.FloatField)(
            help_text=column.about, allow_null=column.nullable
        )
        for column in report.columns
    }
    return type(
        f"{identifier(report).title().replace('_', '')}RowSerializer", (serializers.Serializer,), fields
    )


class SignSerializer(Shape):
    sign = serializers.ChoiceField(SIGNS)
    p_value = serializers.FloatField()
    players = serializers.ListField(child=serializers.CharField(), help_text="Only `foresight` names any.")
    text = serializers.CharField(help_text="What is off, and by how much.")
    points = AmountOut(help_text="Roughly how many it moved.")
    refs = serializers.ListField(child=serializers.CharField(), help_text="The rounds that weigh most.")


class QuestionSerializer(Shape):
    question = serializers.CharField(help_text="`balance_gaps` or `missing_rounds`.")
    rounds = serializers.IntegerField()
    points = AmountOut()
    text = serializers.CharField()


class FairnessSerializer(Shape):
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    rounds = serializers.IntegerField()
    threshold = serializers.FloatField(help_text="1%, shared among the tests that ran.")
    tests = row_of(FAIRNESS)(many=True)
    signs = SignSerializer(many=True, help_text="Patterns in who got which hand. Empty unless one was found.")
    questions = QuestionSerializer(many=True, help_text="No part of the verdict.")
    rounds_searched = serializers.IntegerField(help_text="How many rounds the signs were looked for in.")
    searching = serializers.BooleanField(help_text="Whether the worker is looking for them. Ask again later.")
    oddities = serializers.ListField(
        child=serializers.CharField(), help_text="What is off, in sentences. Empty unless a test failed."
    )
    suspects = serializers.ListField(
        child=serializers.CharField(), help_text="Players whose hands are too strong for chance."
    )
    too_weak = serializers.ListField(child=serializers.CharField(), help_text="And too weak.")
    players_tested = serializers.IntegerField()
    robot_strength = serializers.FloatField(allow_null=True, help_text="The average hand, from 0 to 11.")
    human_strength = serializers.FloatField(allow_null=True)
    banker_win_rate = serializers.FloatField(
        allow_null=True,
        help_text="Of duels. No part of the verdict: bidding for the bank raises it honestly.",
    )
    banker_chance = serializers.FloatField(allow_null=True, help_text="For a banker chosen blind.")
    void = serializers.IntegerField(
        help_text="Void rounds, and withdrawn ones that were dealt here. None is tested."
    )
    awaiting_odds = serializers.IntegerField(help_text="Rounds left out until their rules' odds are counted.")
    unplayed_deals = serializers.IntegerField(
        allow_null=True,
        help_text="Deals committed to in these days and not played. Null with `player` or `table`.",
    )
