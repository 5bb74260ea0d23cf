"""An assessment in words and pictures, for a reader who knows no statistics. It never calls a deal fair."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

from rounds.checking.fairness.counts import Dealing, count_cards, total
from rounds.checking.fairness.verdict import LEAST_ROUNDS, SIGNS, TESTS, Assessment, Verdict
from rules.engine.cards import DECK, RANKS, SUITS
from rules.engine.messages import Message, listing, quote

# Each test's trick, and what rounds must have for it to be looked for.
_ENOUGH = Message("more rounds")
_TRICKS = {
    "steering": (Message("better hands for whoever is behind"), Message("named players and their results")),
    "newcomers": (Message("better hands for newcomers"), Message("newcomers who play with others")),
    "big_bets": (Message("worse hands for big bets"), Message("bets of different sizes in one round")),
    "foresight": (
        Message("a player who sees the cards before betting"),
        Message("a banker, and players who vary their bets over 30 rounds"),
    ),
    "repeated_deals": (Message("the same deal used again"), Message("two or more hands in a round")),
    "hand_types": (Message("hand types that come too often or too seldom"), _ENOUGH),
    "specials": (Message("planted or withheld special hands"), Message("rules with special hands")),
    "cards": (Message("cards that come too often or too seldom"), _ENOUGH),
    "players": (Message("a player with better or worse hands"), Message("a player with 30 hands")),
    "robots": (Message("better or worse hands for robots"), Message("30 hands that are marked as robots'")),
    "heavy_boxes": (Message("worse hands for the most backed box"), Message("30 rounds with all their bets")),
}
# This half of `steering` can be out of reach while the other half is tested.
_POOL = Message("better hands for the house while it is behind"), Message("the house's or its robots' hands")

_INNOCENT = {
    "steering": Message(
        "A log that leaves out rounds because of how they ended can look the same, "
        "and so can hands that are listed under the wrong seats."
    ),
    "newcomers": Message(
        "An advertised bonus for beginners can look the same, and so can a log that leaves out their losses."
    ),
    "big_bets": Message(
        "Players who see some cards and bluff on poor ones can look the same, "
        "and so can a log whose bets were worked out from the losses."
    ),
    "foresight": Message(
        "A game that shows some cards before the bets can look the same, "
        "and so can a player who reads the banker's habits well."
    ),
    "repeated_deals": Message(
        "A round that was played again after a crash can look the same, and so can test rounds in the log."
    ),
}
_HEADLINES = {
    Verdict.CONSISTENT: Message("No sign of a rigged deal was found."),
    Verdict.SUSPICIOUS: Message("The deal shows a pattern that chance hardly makes."),
    Verdict.TOO_FEW_ROUNDS: Message("It takes %(count)s rounds to test the deal.", count=LEAST_ROUNDS),
}
# The height of the chart of ranks above and below its axis, in its own units.
_HALF_HEIGHT = 60


class Trick(NamedTuple):
    test: str
    name: Message
    needs: Message
    # `suspicious`, `consistent` or `not_run`.
    result: str
    p_value: float | None


def tricks(assessment: Assessment) -> list[Trick]:
    """Every test that applies, whether it ran or not. Only shared rounds have boxes."""
    p_values, has_boxes = assessment.p_values, total(assessment.dealt, "heavy_duels")
    results = {test: "suspicious" if test in assessment.failed else "consistent" for test in p_values}
    return [
        Trick(test, *_TRICKS[test], results.get(test, "not_run"), p_values.get(test))
        for test in (*TESTS, *SIGNS)
        if test != "heavy_boxes" or has_boxes
    ]


def deal_lines(assessment: Assessment) -> list[Message]:
    """What a terminal prints: the headline, and then what was found or else what was looked for."""
    section = deal_section(assessment)
    lines = [section["headline"], *section["oddities"]]
    for sign in assessment.signs:
        lines.append(sign.text)
        if others := sign.players[1:]:
            lines.append(Message("So did: %(players)s.", players=listing(map(quote, others))))
    if assessment.verdict is Verdict.CONSISTENT:
        for sentence, key in (
            (Message("Looked for: %(tricks)s."), "not_found"),
            (Message("These rounds cannot show: %(tricks)s."), "out_of_reach"),
        ):
            if section[key]:
                lines.append(Message(sentence.template, tricks=listing(trick.name for trick in section[key])))
    return lines


def deal_section(assessment: Assessment) -> dict[str, Any]:
    """What the template `rounds/deal/section.html` takes as `deal`."""
    tried = [] if assessment.verdict is Verdict.TOO_FEW_ROUNDS else tricks(assessment)
    if "steering" in assessment.p_values and not assessment.search.saw_the_house:
        tried.append(Trick("steering", *_POOL, "not_run", None))
    if not assessment.search.rounds:
        # The pass over the rounds is still to come, which says nothing of what they can show.
        tried = [trick for trick in tried if trick.test not in SIGNS]
    return {
        "verdict": assessment.verdict,
        "headline": _HEADLINES[assessment.verdict],
        "signs": [(sign, _TRICKS[sign.sign][0], _INNOCENT[sign.sign]) for sign in assessment.signs],
        "oddities": assessment.oddities,
        "ranks": _rank_chart(assessment.dealt) if "cards" in assessment.failed else None,
        "not_found": [trick for trick in tried if trick.result == "consistent"],
        "out_of_reach": [trick for trick in tried if trick.result == "not_run"],
    }


def _rank_chart(dealt: Sequence[Dealing]) -> dict[str, Any]:
    """How far each rank's count is from its share, beside the band that chance keeps them all within."""
    firsts = range(0, len(DECK), len(SUITS))
    counts = [count_cards(dealt, range(card, card + len(SUITS))) for card in firsts]
    gaps = [count.gap for count in counts if count.expected]
    # All thirteen stay within three deviations about 96 times in 100.
    band = 3 * sqrt(counts[0].variance) / counts[0].expected
    scale = _HALF_HEIGHT / max(1.3 * band, *map(abs, gaps))
    bars = [
        {
            "rank": rank,
            "x": 60 + 40 * place,
            "y": round(-max(gap, 0) * scale),
            "height": max(round(abs(gap) * scale), 1),
            "label": f"{gap:+.0%}".replace("-", "−") if abs(gap) >= 0.005 else "0%",
            "label_y": round(-gap * scale) + (-5 if gap >= 0 else 14),
            "is_odd": abs(gap) > band,
        }
        for place, (rank, gap) in enumerate(zip(RANKS, gaps, strict=False))
    ]
    edge = round(band * scale)
    return {"bars": bars, "band_y": -edge, "band_height": 2 * edge, "band": f"{band:.0%}"}
