"""Working out rules from made-up logs: under random rule sets, and with rooms that choose their own."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from typing import NamedTuple, cast

from benchmarks.figure import Figure
from benchmarks.random_play import deal, random_rules, random_table
from rounds.checking.check import check_files, plain_reading
from rounds.checking.diagnosis import FittedSchedule, work_out_rules
from rounds.checking.findings import Findings
from rounds.core.draft import Draft, DraftBettor, DraftHand, Refused
from rounds.core.judge import judge
from rounds.core.record import RoundRecord
from rounds.core.reported import as_reported
from rounds.core.schedule import Schedule
from rounds.reading.files import opened
from rules import Bet, RuleSet, Seat, settle, settle_shared
from rules.engine.amounts import POINT
from rules.engine.hand_types import KEYS
from rules.engine.named import NamedRules

RULE_SETS, ROUNDS, MISPAID_EVERY = 10, 5000, 100
LOGS_OF_ROOMS, SHARE_SPOILED = 100, 0.015
BATCH = 500
START = datetime(2026, 3, 1, tzinfo=UTC)
# What no niu to niu-niu pay, in rooms of real servers.
PAY_TABLES = [
    *([1] * 7 + top for top in ([2, 2, 2, 3], [2, 2, 3, 4], [1, 2, 2, 3], [2, 3, 4, 5], [1, 2, 3, 4])),
    *([1] * 7 + top for top in ([2, 2, 2, 4], [1, 1, 1, 1])),
    [1, *range(1, 11)],
]


class Outcome(NamedTuple):
    fitted: FittedSchedule
    # Refs, in the order of the log.
    flagged: list[str]
    undecided: list[str]


def checked(
    drafts: Iterable[Draft], given: Schedule | None = None, *, guessed_suits: bool = False
) -> Outcome:
    drafts = list(drafts)
    batches = [drafts[start : start + BATCH] for start in range(0, len(drafts), BATCH)]
    fitted = work_out_rules(lambda work: map(work, batches), given, zone=UTC, guessed_suits=guessed_suits)
    outcome = Outcome(fitted, [], [])
    for record, undecided, cancelled in map(outcome.fitted.judge, drafts):
        if undecided:
            outcome.undecided.append(record.ref)
        elif not cancelled and (isinstance(record, Refused) or record.findings):
            outcome.flagged.append(record.ref)
    return outcome


def reported(
    random: Random, number: int, rules: RuleSet, seats: list[Seat], bid: int, *, types: bool, mispaid: bool
) -> Draft:
    """What a game with these rules would report. The ref of a mispaid round starts with `bad`."""
    results = settle(seats, rules, bid).hands
    paid = [result.due or 0 for result in results]
    if mispaid:
        payer, payee = random.sample(range(len(seats)), 2)
        # Off by a point, paid twice, or paid the wrong way.
        error = random.choice([100, paid[payee], -2 * paid[payee]]) or 500
        paid[payee] += error
        paid[payer] -= error
    hands = [
        DraftHand(
            seat=position + 1,
            player=f"p{position}",
            **seat._asdict(),
            claimed_type=results[position].type.key if types else "",
            paid=paid[position],
        )
        for position, seat in enumerate(seats)
    ]
    ref, played_at = f"{'bad' if mispaid else 'ok'}{number}", START + timedelta(minutes=number)
    return Draft(ref, played_at, "", NamedRules("unknown", 1, rules), False, bid, hands, None)


def played_log(
    random: Random, rules: RuleSet, rounds: int, *, types: bool = True, mispaid_every: int = MISPAID_EVERY
) -> Iterator[Draft]:
    for number in range(1, rounds + 1):
        seats, bid = random_table(random, rules)
        yield reported(random, number, rules, seats, bid, types=types, mispaid=number % mispaid_every == 0)


def room_round(
    random: Random, number: int, table: str, rules: RuleSet, *, types: bool = True, mispaid: bool = False
) -> Draft:
    """A round with ordinary bets and no balances."""
    hands = deal(random, rules, random.randint(2, 5))
    banker = random.randrange(len(hands)) if rules.has_banker else None
    seats = [
        Seat(
            cards,
            position == banker,
            None if position == banker else random.choice([10, 20, 50, 100]) * POINT,
        )
        for position, cards in enumerate(hands)
    ]
    bid = random.randint(1, 3) if rules.has_banker else 1
    draft = reported(random, number, rules, seats, bid, types=types, mispaid=mispaid)
    draft.table = table
    return draft


def shared_round(random: Random, number: int, table: str, rules: RuleSet, *, mispaid: bool = False) -> Draft:
    """Four bettors on three boxes, against the house."""
    hands = [
        DraftHand(seat=at + 1, banker=not at, cards=cards) for at, cards in enumerate(deal(random, rules, 4))
    ]
    kinds = list(rules.bet_kinds) or [""]
    bets = [
        tuple(
            Bet(random.randint(2, 4), POINT * random.randint(1, 99), random.choice(kinds))
            for _ in range(count)
        )
        for count in (1, 1, 3, 4)
    ]
    paid = [payoff.due or 0 for payoff in settle_shared(hands, bets, rules).bettors or ()]
    paid[0] -= 7 * POINT * mispaid
    bettors = [DraftBettor(player=f"p{at}", bets=own, paid=paid[at]) for at, own in enumerate(bets)]
    ref, played_at = f"{'bad' if mispaid else 'ok'}{number}", START + timedelta(minutes=number)
    named = NamedRules("unknown", 1, rules)
    return Draft(ref, played_at, table, named, False, 1, hands, None, shared=True, bettors=bettors)


def paying(rules: RuleSet, pays: list[int]) -> RuleSet:
    """With this table for the plain types, and no special paying less than niu-niu."""
    specials = [max(old, pays[-1]) for old in rules.multipliers[len(pays) :]]
    return rules.changed({"multipliers": dict(zip(KEYS, pays + specials, strict=True))})


def room_rules(random: Random, house: RuleSet, pays: list[int]) -> RuleSet:
    """Beside its pay table, a room may choose its specials, its commission, and to play without a banker."""
    own: dict[str, object] = {}
    if random.random() < 0.3:
        own["specials"] = random.choice([[], ["gold", "bomb"], ["straight", "flush", "full_house", "bomb"]])
    if random.random() < 0.15:
        own["commission_percent"] = random.choice([0, 1, 2.5])
    if random.random() < 0.1:
        own["play"] = "best_hand"
    return paying(house.changed(own), pays)


def spoil(random: Random, draft: Draft) -> None:
    """Name one hand wrongly, or else turn one duel the wrong way."""
    one, other = sorted(random.sample(draft.hands, 2), key=lambda hand: hand.banker)
    if one.claimed_type:
        one.claimed_type = random.choice([key for key in KEYS[:11] if key != one.claimed_type])
    else:
        one.paid, other.paid = -(one.paid or 0), (other.paid or 0) + 2 * (one.paid or 0)
    draft.ref = draft.ref.replace("ok", "bad")


def log_of_rooms(random: Random) -> list[Draft]:
    """1 to 6 rule sets over 2 to 100 rooms. Few rooms last all through it, and many come and go."""
    house = RuleSet.from_options(
        {
            "base": random.choice(["classic", "club", "crazy"]),
            "commission_percent": random.choice([0, 3, 5]),
            "commission_from": random.choice(["players", "winners"]),
            "unit": random.choice(["1", "0.01"]),
        }
    )
    rooms, types = random.choice([2, 4, 8, 20, 50, 100]), random.random() < 0.5
    tables = random.sample(PAY_TABLES, random.randint(1, min(6, rooms)))
    sets = [room_rules(random, house, pays) for pays in tables]
    rules_at = [*sets, *random.choices(sets, k=rooms - len(sets))]
    random.shuffle(rules_at)
    rounds = max(600, random.choice([10, 20, 30]) * rooms)
    change_at = random.randint(rounds // 10, rounds * 19 // 20) if random.random() < 0.3 else rounds
    change = {"commission_percent": random.choice([2, 4, 8])}
    open_at_once = rooms if rooms <= 8 else 3
    # In some logs the rules go by a mode, and every table plays all the modes.
    by_mode = rooms <= 4 and random.random() < 0.5
    drafts = []
    for number in range(rounds):
        first = number * (rooms - open_at_once + 1) // rounds
        room = first + random.randrange(open_at_once)
        rules = rules_at[room].changed(change if number >= change_at else {})
        table, luck = random.randrange(5) if by_mode else room, random.random()
        draft = room_round(random, number, f"T{table}", rules, types=types, mispaid=luck < SHARE_SPOILED / 2)
        if SHARE_SPOILED / 2 <= luck < SHARE_SPOILED:
            spoil(random, draft)
        draft.fields = {"mode": str(room if by_mode else number % 3)}
        drafts.append(draft)
    return drafts


def findings_of(drafts: Iterable[Draft]) -> Findings:
    """What `check_log` makes of these rounds as a file."""
    with TemporaryDirectory() as folder:
        rounds = ({**as_reported(cast(RoundRecord, judge(draft))), **draft.fields} for draft in drafts)
        path = Path(folder, "log.jsonl")
        path.write_text("".join(json.dumps(data, default=str) + "\n" for data in rounds))
        with opened([path]) as files:
            return check_files(files=files, reading=plain_reading(), options={})


def measure(baseline: dict[str, float]) -> list[Figure]:
    return [*_random_rule_sets(), *_rooms()]


def _random_rule_sets() -> list[Figure]:
    seconds, others, missed = [], [], 0
    for seed in range(RULE_SETS):
        random = Random(seed)
        drafts = list(played_log(random, random_rules(random), ROUNDS, types=seed % 2 == 0))
        start = process_time()
        left = checked(drafts).flagged
        seconds.append(process_time() - start)
        others.append(sum(ref.startswith("ok") for ref in left))
        missed += ROUNDS // MISPAID_EVERY - (len(left) - others[-1])
    about = f"{RULE_SETS} random rule sets, half without claimed types"
    timed = f"{about}; median {median(seconds):.1f} s"
    return [
        Figure("diagnose 5,000 rounds, slowest", max(seconds), "s", timed, at_most=30),
        Figure(
            "diagnose: honest rounds left unexplained, most", max(others), "rounds", str(others), at_most=5
        ),
        Figure("diagnose: mispaid rounds explained away", missed, "rounds", about, at_most=0),
    ]


def _rooms() -> list[Figure]:
    counts, wrong_while_sure = Counter[str](), []
    for seed in range(LOGS_OF_ROOMS):
        drafts = log_of_rooms(Random(seed))
        findings = findings_of(drafts)
        spoiled = {draft.ref for draft in drafts if draft.ref.startswith("bad")}
        accused = set() if findings.failure else {fault.ref for fault in findings.faults}
        counts.update(spoiled=len(spoiled), found=len(accused & spoiled), undecided=len(findings.undecided))
        counts.update(honest=len(drafts) - len(spoiled), accused=len(accused - spoiled))
        counts.update(
            cleared=bool(spoiled) and findings.verdict == "clean", sure=findings.confidence == "sure"
        )
        if findings.confidence == "sure" and accused - spoiled:
            wrong_while_sure.append(seed)
    missed, accused_share = 1 - counts["found"] / counts["spoiled"], counts["accused"] / counts["honest"]
    about = f"{LOGS_OF_ROOMS} logs of 1 to 6 rule sets over 2 to 100 rooms"
    found = "{found} of {spoiled} found; {undecided} rounds undecided".format_map(counts)
    accusing, sure = "{accused} of {honest}".format_map(counts), f"{counts['sure']} sure; {wrong_while_sure}"
    return [
        Figure("rooms: spoiled rounds missed", 100 * missed, "%", found, at_most=5),
        Figure("rooms: honest rounds accused", 2000 * accused_share, "in 2,000", accusing, at_most=1),
        Figure("rooms: spoiled logs called clean", counts["cleared"], "logs", about, at_most=0),
        Figure("rooms: sure, and accusing an honest round", len(wrong_while_sure), "logs", sure, at_most=0),
    ]
