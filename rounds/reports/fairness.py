"""The tests of the deal on a selection, with the figures that are shown beside them but not judged."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rounds.checking.fairness.evidence import Dealing, Holding
from rounds.checking.fairness.oddities import oddities
from rounds.checking.fairness.verdict import SIGNS, TESTS, Assessment, Search, assess
from rounds.checking.fairness.wording import tricks
from rounds.checking.questions import Question
from rounds.core.settlements import SettlementKind
from rounds.models import Correction, Deal, Hand, Round
from rounds.reports.deck import dealings, distinct
from rounds.reports.report import HELD, Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.signs import Look, look_for_signs
from rounds.reports.sums import player_sums
from rounds.sources.queries import schedule_of
from rules import format_amount

# A player's figures count only their own seats, but their signs are looked for in whole rounds.
USUAL_SEATS = 5


@dataclass(frozen=True)
class Fairness:
    assessment: Assessment
    dealt: list[Dealing]
    look: Look
    # Those that the source's rules do not answer.
    questions: list[Question]
    # None if a player or a table is selected, because an unplayed deal has neither.
    unplayed_deals: int | None
    # Rounds that were dealt here and then withdrawn. They count as void, or a dealer could hide them.
    withdrawn_deals: int = 0

    @property
    def summary(self) -> Row:
        tests, dealt = self.assessment, self.dealt
        duels = sum(dealing.duels for dealing in tests.dealt)
        by_chance = sum(
            deal.duels * deal.known_odds.banker_wins / deal.known_odds.duels for deal in tests.dealt
        )
        return {
            "verdict": tests.verdict.value,
            "rounds": tests.rounds,
            "threshold": tests.threshold,
            "tests": self.test_rows,
            "signs": [sign.document() for sign in tests.signs],
            "questions": [
                {
                    "question": each.kind,
                    "rounds": each.rounds,
                    "points": format_amount(each.points),
                    "text": str(each.text),
                }
                for each in self.questions
            ],
            "rounds_searched": tests.search.rounds,
            "searching": self.look.job is not None and not self.look.job.is_finished,
            "oddities": [str(oddity.sentence) for oddity in oddities(tests)],
            "suspects": tests.suspects,
            "too_weak": tests.too_weak,
            "players_tested": len(tests.players),
            "robot_strength": share(tests.robots.strength, tests.robots.hands),
            "human_strength": share(tests.humans.strength, tests.humans.hands),
            "banker_win_rate": share(sum(dealing.banker_wins for dealing in tests.dealt), duels),
            "banker_chance": share(by_chance, duels),
            "void": sum(dealing.void for dealing in dealt) + self.withdrawn_deals,
            "awaiting_odds": sum(dealing.rounds for dealing in dealt if dealing.odds is None),
            "unplayed_deals": self.unplayed_deals,
        }

    @property
    def test_rows(self) -> list[Row]:
        tried = tricks(self.assessment)
        return [{"test": trick.test, "p_value": trick.p_value, "result": trick.result} for trick in tried]

    @property
    def player_rows(self) -> list[Row]:
        return [
            {
                "player": test.player,
                "rounds": test.luck.hands,
                "strength": share(test.luck.strength, test.luck.hands),
                "expected": share(test.luck.expected, test.luck.hands),
                "p_value": test.p_value,
                "corrected_p_value": self.assessment.corrected(test),
            }
            for test in self.assessment.players
        ]


def fairness_of(selection: Selection, *, with_signs: bool = True) -> Fairness:
    strengths = player_sums(
        selection, ["player_id", "rules_id", "robot"], ["rounds", "shared_rounds", "strength"]
    )
    dealt, names = dealings(selection, with_cards=True), selection.names()
    holdings = [
        Holding(names[player], robot, dealt[rules], hands, sums["strength"])
        for (player, rules, robot), sums in strengths.items()
        # Its rounds may have been withdrawn between the two reads. A bettor on shared hands holds none.
        if rules in dealt and dealt[rules].odds and (hands := sums["rounds"] - sums["shared_rounds"])
    ]
    by_odds, look = distinct(dealt), Look(Search())
    if with_signs:
        stakes = sum(sums["rounds"] for sums in strengths.values())
        if selection.is_personal:
            rounds, seats = stakes, stakes * USUAL_SEATS
        else:
            rounds = sum(dealing.rounds for dealing in by_odds)
            seats = max(stakes, sum(dealing.hands for dealing in by_odds))
        look = look_for_signs(selection, rounds=rounds, seats=seats)
    assessment = assess([dealing for dealing in by_odds if dealing.odds], holdings, look.search)
    expected = schedule_of(selection.source).expected
    questions = [question for question in assessment.questions if question.kind not in expected]
    return Fairness(
        assessment, by_odds, look, questions, _unplayed_deals(selection), _withdrawn_deals(selection)
    )


def _withdrawn_deals(selection: Selection) -> int:
    # The deals are named first, so that an import that was withdrawn is not read through.
    deals = Deal.objects.filter(source=selection.source).values("pk")
    rounds = Round.objects.filter(
        selection.period(), selection.at_table(), deal__in=deals, deal__isnull=False
    )
    withdrawn = Correction.objects.filter(round=OuterRef("pk"), kind=SettlementKind.WITHDRAW.value)
    rounds = rounds.filter(Exists(withdrawn))
    if selection.is_personal:
        rounds = rounds.filter(
            Exists(Hand.objects.filter(round=OuterRef("pk"), player__in=selection.player_ids))
        )
    return rounds.count()


def _unplayed_deals(selection: Selection) -> int | None:
    if selection.is_personal or selection.table:
        return None
    deals = selection.visible(Deal.objects.filter(selection.period("at")), player=None)
    return deals.exclude(Exists(Round.objects.filter(deal=OuterRef("pk"), deal__isnull=False))).count()


FAIRNESS = Report(
    "fairness",
    [
        Column("test", _("Test"), Kind.TEXT, ", ".join(f"`{name}`" for name in (*TESTS, *SIGNS))),
        Column(
            "p_value", _("p-value"), Kind.P_VALUE, "Null if the test had too little to go on.", None, True
        ),
        Column("result", _("Result"), Kind.TEXT, "`consistent`, `suspicious` or `not_run`."),
    ],
    lambda selection: fairness_of(selection).test_rows,
)
STRENGTHS = Report(
    "fairness/players",
    [
        Column("player", _("Player"), Kind.TEXT),
        Column("rounds", pgettext_lazy("count", "Rounds"), Kind.COUNT, "", HELD),
        Column(
            "strength", _("Strength"), Kind.NUMBER, "On average: no niu is 0, niu-niu 10, a special 11.", HELD
        ),
        Column("expected", _("Expected"), Kind.NUMBER, "By the exact odds."),
        Column("p_value", _("p-value"), Kind.P_VALUE, "Two-sided, for this player alone."),
        Column(
            "corrected_p_value", _("Among all players"), Kind.P_VALUE, "Times the number of players tested."
        ),
    ],
    lambda selection: fairness_of(selection, with_signs=False).player_rows,
    ordering="p_value",
)
