"""The tests of the deal on a selection, with the figures that are shown beside them but not judged."""

from typing import Annotated, Any, NamedTuple, TypedDict, cast

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _

from rounds.checking.fairness.counts import Dealing, total
from rounds.checking.fairness.verdict import LEAST_ROUNDS, SIGNS, TESTS, Assessment, Search, Verdict
from rounds.checking.fairness.wording import tricks
from rounds.core.settlements import SettlementKind
from rounds.models import Correction, Deal, Round
from rounds.reports.deck import dealings
from rounds.reports.report import HELD, PLAYER, ROUNDS, Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.signs import Look, look_for_signs
from rounds.reports.sums import player_sums
from rounds.sources.queries import schedule_of
from rules.serializers import Amount, values_of


class FairnessTestDocument(TypedDict):
    test: Annotated[str, (*TESTS, *SIGNS)]
    p_value: Annotated[float | None, "Null if the test had too little to go on."]
    result: Annotated[str, ("consistent", "suspicious", "not_run")]


class SignDocument(TypedDict):
    sign: Annotated[str, SIGNS]
    p_value: float
    players: Annotated[list[str], "Only `foresight` names any."]
    text: Annotated[str, "What is off, and by how much."]
    points: Annotated[Amount, "Roughly how many it moved."]
    refs: Annotated[list[str], "The rounds that weigh most."]


class QuestionDocument(TypedDict):
    question: Annotated[str, "`balance_gaps` or `missing_rounds`."]
    rounds: int
    points: Amount
    text: str


class FairnessDocument(TypedDict):
    verdict: Annotated[str, values_of(Verdict)]
    rounds: int
    threshold: Annotated[float, "1%, shared among the tests that ran."]
    tests: list[FairnessTestDocument]
    signs: Annotated[list[SignDocument], "Patterns in who got which hand. Empty unless one was found."]
    questions: Annotated[list[QuestionDocument], "No part of the verdict."]
    rounds_searched: Annotated[int, "How many rounds the signs were looked for in."]
    searching: Annotated[bool, "Whether the worker is looking for them. Ask again later."]
    oddities: Annotated[list[str], "What is off, in sentences. Empty unless a test failed."]
    suspects: Annotated[list[str], "Players whose hands are too strong for chance."]
    too_weak: Annotated[list[str], "And too weak."]
    players_tested: int
    robot_strength: Annotated[float | None, "The average hand, from 0 to 11."]
    human_strength: float | None
    banker_win_rate: Annotated[float | None, "Of duels. No part of the verdict: bidding raises it honestly."]
    banker_chance: Annotated[float | None, "For a banker chosen blind."]
    void: Annotated[int, "Void rounds, and withdrawn ones that were dealt here. None is tested."]
    awaiting_odds: Annotated[int, "Rounds left out until their rules' odds are counted."]
    unplayed_deals: Annotated[int | None, "Committed to and not played. Null with `player` or `table`."]


class Fairness(NamedTuple):
    assessment: Assessment
    # Unlike the assessment's, these include the dealings whose odds are still being counted.
    dealt: list[Dealing]
    look: Look


def fairness_of(selection: Selection, *, with_signs: bool = True) -> Fairness:
    players = player_sums(selection, ["player", "rules_id", "robot"], ["rounds", "shared_rounds", "strength"])
    dealt = dealings(selection)
    tested = {pk: dealing for dealing, ids in dealt.items() if dealing.odds for pk in ids}
    holdings = [
        (row["player"], row["robot"], tested[row["rules_id"]], hands, row["strength"])
        for row in players
        # A bettor on shared hands holds none.
        if row["rules_id"] in tested and (hands := row["rounds"] - row["shared_rounds"])
    ]
    stakes = sum(row["rounds"] for row in players)
    look = look_for_signs(selection, dealt, stakes) if with_signs else Look(Search())
    counted, search = [dealing for dealing in dealt if dealing.odds], look.search
    if len(counted) < len(dealt) and total(counted, "rounds") < LEAST_ROUNDS:
        # The signs alone give no verdict on rounds whose counts are still to be tested.
        search = search._replace(p_values={})
    return Fairness(Assessment(counted, holdings, search), list(dealt), look)


def fairness_document(selection: Selection, fairness: Fairness) -> FairnessDocument:
    tests, dealt, look = fairness
    duels = total(tests.dealt, "duels")
    by_chance = sum(one.sums["duels"] * one.odds.banker_wins / one.odds.duels for one in dealt if one.odds)
    expected = schedule_of(selection.source).expected
    return {
        "verdict": tests.verdict.value,
        "rounds": tests.rounds,
        "threshold": tests.threshold,
        "tests": [{"test": one.test, "p_value": one.p_value, "result": one.result} for one in tricks(tests)],
        "signs": [cast(Any, sign.document()) for sign in tests.signs],
        "questions": [cast(Any, one.document()) for one in tests.questions if one.kind not in expected],
        "rounds_searched": tests.search.rounds,
        "searching": look.job is not None and not look.job.is_finished,
        "oddities": list(map(str, tests.oddities)),
        "suspects": tests.suspects,
        "too_weak": tests.too_weak,
        "players_tested": len(tests.players),
        "robot_strength": share(tests.robots.strength, tests.robots.hands),
        "human_strength": share(tests.humans.strength, tests.humans.hands),
        "banker_win_rate": share(total(tests.dealt, "banker_wins"), duels),
        "banker_chance": share(by_chance, duels),
        "void": total(dealt, "void") + _withdrawn_deals(selection),
        "awaiting_odds": total(dealt, "rounds") - tests.rounds,
        # An unplayed deal has neither a player nor a table.
        "unplayed_deals": None if selection.is_personal or selection.table else _unplayed_deals(selection),
    }


def _withdrawn_deals(selection: Selection) -> int:
    """Rounds that were dealt here and then withdrawn. They count as void, or a dealer could hide them."""
    # The deals are named first, so that an import that was withdrawn is not read through.
    deals = Deal.objects.filter(source=selection.source).values("pk")
    rounds = Round.objects.filter(
        selection.period(), selection.at_table(), deal__in=deals, deal__isnull=False
    )
    if selection.is_personal:
        rounds = rounds.filter(pk__in=selection.own_hands().values("round"))
    withdrawn = Correction.objects.filter(round=OuterRef("pk"), kind=SettlementKind.WITHDRAW.value)
    return rounds.filter(Exists(withdrawn)).count()


def _unplayed_deals(selection: Selection) -> int:
    deals = Deal.objects.filter(selection.period("at"), source=selection.source)
    return deals.exclude(Exists(Round.objects.filter(deal=OuterRef("pk"), deal__isnull=False))).count()


def strength_rows(assessment: Assessment) -> list[Row]:
    return [
        {
            "player": test.player,
            "rounds": test.luck.hands,
            "strength": share(test.luck.strength, test.luck.hands),
            "expected": share(test.luck.expected, test.luck.hands),
            "p_value": test.p_value,
            "corrected_p_value": test.corrected,
        }
        for test in assessment.players
    ]


STRENGTHS = Report(
    "fairness/players",
    "Each tested player's hand strength against chance. No niu is 0, niu-niu 10, and a special 11.",
    [
        PLAYER,
        ROUNDS._replace(rounds=HELD),
        Column("strength", _("Strength"), Kind.NUMBER, "On average.", HELD),
        Column("expected", _("Expected"), Kind.NUMBER, "By the exact odds."),
        Column("p_value", _("p-value"), Kind.P_VALUE, "Two-sided, for this player alone."),
        Column(
            "corrected_p_value", _("Among all players"), Kind.P_VALUE, "Times the number who were tested."
        ),
    ],
    lambda selection: strength_rows(fairness_of(selection, with_signs=False).assessment),
    ordering="p_value",
)
