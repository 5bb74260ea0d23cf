"""Every report again, the plain way: from the stored rounds as the API gives them, with no totals."""

import json
from collections import Counter, defaultdict
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import rules
from rules.engine.hand_types import KEYS

ODDS = {
    each["rules"]: each
    for each in json.loads((Path(rules.__file__).parent / "tests/golden/odds.json").read_text())
}


def day_of(played, zone):
    return str(datetime.fromisoformat(played["played_at"]).astimezone(zone).date())


def recount(rounds, zone, *, since="", until="9", player=None, table=None):
    """For each report, the figures that are not zero, by row."""
    reports = defaultdict(lambda: defaultdict(Counter))
    for played in rounds:
        day = day_of(played, zone)
        hands = [hand for hand in played["hands"] if player in (None, hand["player"])]
        if not (hands and since <= day < until and table in (None, played["table"])):
            continue
        for report, key in (("daily", day), ("tables", played["table"] or "")):
            reports[report][key].update(_room(played, hands))
        for hand in hands:
            reports["players"][hand["player"]].update(_player(played, hand))
            for report, key in (("findings", hand["player"]), ("findings/daily", day)):
                reports[report][key].update(_findings(played, hand))
            if played["status"] != "void":
                _deck(reports, played, hand)
    return {name: without_zeros(rows) for name, rows in reports.items()}


def without_zeros(rows):
    kept = {key: {name: value for name, value in row.items() if value} for key, row in rows.items()}
    return {key: row for key, row in kept.items() if row}


def _stake(hand):
    return 0 if hand["banker"] else Decimal(hand["bet"] or 0)


def _room(played, hands):
    if played["status"] == "void":
        return {"void": 1}
    house = -sum(Decimal(hand["net"]) for hand in played["hands"])
    return {
        "rounds": 1,
        "bet": sum(map(_stake, hands)),
        "net": sum(Decimal(hand["net"]) for hand in hands),
        "commission": Decimal(played["commission"]),
        "house": house,
        "unexplained": house - Decimal(played["commission"]),
        "flagged": played["status"] == "flagged",
        "unchecked": all(hand["paid"] is None for hand in played["hands"]),
    }


def _player(played, hand):
    if played["status"] == "void":
        return {"void": 1}
    role = "banker" if hand["banker"] else "player"
    figures = {"rounds": 1, "wins": Decimal(hand["due"]) > 0, "net": Decimal(hand["net"])}
    by_role = {f"{role}_{name}": value for name, value in figures.items()}
    return {**figures, **by_role, "bet": _stake(hand), "due": Decimal(hand["due"])}


def _towards(amount, wanted):
    return sorted([0, amount, wanted])[1]


def _findings(played, hand):
    due, paid = Decimal(hand["due"]), None
    # The net is what has mended the payout, and what was awarded beyond that.
    mended = awarded = 0
    for made in played["settlements"]:
        amount = sum(Decimal(each["amount"]) for each in made["entries"] if each["seat"] == hand["seat"])
        paid, mends = (amount if paid is None else paid), (0 if made["kind"] == "awarded" else amount)
        if made["kind"] == "adjust":
            mends = _towards(amount - _towards(amount, -awarded), due - mended)
        mended, awarded = mended + mends, awarded + amount - mends
    figures = Counter(each["code"] for each in played["findings"] if each["seat"] == hand["seat"])
    figures.update(underpaid=max(due - paid, 0), overpaid=max(paid - due, 0))
    if played["status"] != "void":
        figures.update(still_owed=max(due - mended, 0), still_overpaid=max(mended - due, 0))
    return dict(figures)


def _deck(reports, played, hand):
    reports["hand-types"][hand["type"]]["seen"] += 1
    odds = ODDS[played["rules"].replace("showdown", "club")]
    for key, count in odds["counts"].items():
        reports["hand-types"][key]["expected"] += count / odds["hands"]
    for card in hand["cards"].split():
        reports["cards"][card]["seen"] += 1
    reports["strength"][hand["player"]].update(hands=1, strength=min(KEYS.index(hand["type"]), 11))
