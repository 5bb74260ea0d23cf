"""The report of a check: as one HTML file that needs nothing else, or as the part that a page shows."""

import math
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language

from rounds.checking.findings import Findings
from rounds.core.profile import Profile
from rounds.core.record import RoundRecord
from rounds.verdicts import wording
from rules import RuleSet
from rules.engine.cards import DECK, RANKS
from rules.engine.differences import describe_differences
from rules.engine.named import NamedRules
from rules.wording.rule_sets import payout_rules, tie_notes, tie_rules

STYLES = ("niuniu/colours.css", "niuniu/cards.css", "rounds/check.css")
PLAYERS_SHOWN, ROUNDS_SHOWN, UNDECIDED_SHOWN = 20, 1000, 100
# The height of the chart of ranks above and below its axis, in its own units.
HALF_HEIGHT = 60


class PlayerTotal(NamedTuple):
    name: str
    rounds: int
    underpaid: int
    overpaid: int

    @property
    def owed(self) -> int:
        return self.underpaid - self.overpaid


def report_file(findings: Findings) -> str:
    styles = "".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLES)
    context = {
        "findings": findings,
        "styles": mark_safe(styles),
        "body": report_body(findings),
        "language": get_language(),
    }
    return render_to_string("rounds/checking/file.html", context)


def report_body(findings: Findings) -> SafeString:
    if findings.failure or findings.rules is None:
        return render_to_string("rounds/checking/not_understood.html", {"findings": findings})
    players = _players(findings)
    context = {
        "findings": findings,
        "verdict": wording.verdict(findings),
        "sureness": wording.sureness(findings),
        "underpaid": sum(fault.underpaid for fault in findings.faults),
        "causes": _causes(findings),
        "players": players[:PLAYERS_SHOWN],
        "more_players": max(len(players) - PLAYERS_SHOWN, 0),
        "listed": [(fault, wording.cause_label(fault.cause)) for fault in findings.faults[:ROUNDS_SHOWN]],
        "undecided": findings.undecided[:UNDECIDED_SHOWN],
        "deal": wording.deal_verdict(findings),
        "oddities": wording.deal_oddities(findings),
        "ranks": _rank_chart(findings),
        "limits": list(wording.limits(findings)),
        "reading": list(wording.reading_notes(findings)),
        "sources": [
            (wording.COLUMN_LABELS[ours], theirs)
            for ours, theirs in (findings.layout.sources if findings.layout else {}).items()
        ],
        "type_codes": _type_codes(findings),
        **_rules(findings, findings.rules),
    }
    return render_to_string("rounds/checking/report.html", context)


def _causes(findings: Findings) -> list[dict[str, Any]]:
    totals = findings.causes
    most_rounds = max((len(total.rounds) for total in totals), default=1)
    most_points = max((max(total.underpaid, total.overpaid) for total in totals), default=1) or 1
    return [
        {
            "total": total,
            "label": wording.cause_label(total.cause),
            "sentence": wording.cause_sentence(total),
            "seats": wording.worked_example(total.example)
            if isinstance(total.example, RoundRecord)
            else None,
            "line": next((fault.line for fault in total.rounds if fault.ref == total.example.ref), 0),
            "rounds_bar": math.ceil(100 * len(total.rounds) / most_rounds),
            "points_bar": math.ceil(100 * total.underpaid / most_points),
        }
        for total in totals
    ]


def _players(findings: Findings) -> list[PlayerTotal]:
    """Those who lost most come first."""
    rounds, under, over = Counter[str](), Counter[str](), Counter[str]()
    for fault in findings.faults:
        for player, amount in fault.shortfalls:
            rounds[player] += 1
            (under if amount > 0 else over)[player] += abs(amount)
    totals = [PlayerTotal(player, count, under[player], over[player]) for player, count in rounds.items()]
    return sorted(totals, key=lambda total: (-total.owed, total.name))


def _rules(findings: Findings, rules: RuleSet) -> dict[str, Any]:
    preset = RuleSet.preset(findings.preset)
    left_open = findings.diagnosis.undecided_options if findings.diagnosis else []
    return {
        "preset": NamedRules(findings.preset, 1, preset).label,
        "differences": describe_differences(rules, preset),
        "pays": [
            (hand_type, rules.multipliers[hand_type], f"multipliers.{hand_type.key}" in left_open)
            for hand_type in reversed(rules.ladder)
        ],
        "has_open_pays": any(option.startswith("multipliers.") for option in left_open),
        "payout_rules": list(payout_rules(rules)),
        "ties": tie_rules(rules),
        "tie_notes": list(tie_notes(rules)),
    }


def _type_codes(findings: Findings) -> list[tuple[str, int]]:
    written = findings.learnt.get("type_codes", {})
    codes = {
        str(code): hand_type
        for code, hand_type in Profile.from_options({"type_codes": written}).type_codes.items()
    }
    return [(code, codes[code]) for code in written]


def _rank_chart(findings: Findings) -> dict[str, Any] | None:
    """How far each rank's count is from an equal share, beside the band that chance keeps them all within."""
    dealt = findings.fairness.dealt if findings.fairness and findings.fairness.p_values else ()
    counts = [
        sum(sum(dealing.cards[card : card + 4]) for dealing in dealt) for card in range(0, len(DECK), 4)
    ]
    counts = [count for count in counts if count]
    if not counts:
        return None
    mean = sum(counts) / len(counts)
    # A round deals from one deck, so counts vary less than independent draws would. All thirteen stay within
    # three deviations about 96 times in 100.
    band = 3 * math.sqrt((1 - 1 / len(counts)) * (1 - dealt[0].drawn) / mean)
    gaps = [count / mean - 1 for count in counts]
    scale = HALF_HEIGHT / max(1.3 * band, *map(abs, gaps))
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
    return {
        "bars": bars,
        "band_y": -round(band * scale),
        "band_height": 2 * round(band * scale),
        "band": f"{band:.0%}",
    }
