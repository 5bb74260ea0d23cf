"""`diagnose` on logs that were played under random rule sets, with one round in a hundred mispaid."""

from collections.abc import Iterator
from datetime import UTC, datetime
from random import Random
from statistics import median
from time import process_time

from benchmarks.figure import Figure
from benchmarks.random_play import random_rules, random_table
from rounds.checking.diagnosis import diagnose
from rounds.core.draft import Draft, DraftHand
from rules import RuleSet, settle
from rules.engine.named import NamedRules

RULE_SETS = 10
ROUNDS = 5000
MISPAID_EVERY = 100


def played_log(
    random: Random, rules: RuleSet, rounds: int, *, types: bool = True, mispaid_every: int = MISPAID_EVERY
) -> Iterator[Draft]:
    """What a game with these rules would report. The refs of the mispaid rounds start with `bad`."""
    named, played_at = NamedRules.of(rules), datetime(2026, 3, 1, tzinfo=UTC)
    for number in range(1, rounds + 1):
        seats, bid = random_table(random, rules)
        results = settle(seats, rules, bid).hands
        paid = [result.due for result in results]
        if mispaid := number % mispaid_every == 0:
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
        yield Draft(f"{'bad' if mispaid else 'ok'}{number}", played_at, "", named, False, bid, hands, None)


def measure(baseline: dict[str, float]) -> list[Figure]:
    seconds, others, missed = [], [], 0
    for seed in range(RULE_SETS):
        random = Random(seed)
        drafts = list(played_log(random, random_rules(random), ROUNDS, types=seed % 2 == 0))
        start = process_time()
        left = diagnose(drafts).unexplained
        seconds.append(process_time() - start)
        others.append(sum(ref.startswith("ok") for ref in left))
        missed += ROUNDS // MISPAID_EVERY - (len(left) - others[-1])
    actor = f"{RULE_SETS} random rule sets, half without claimed types"
    return [
        Figure(
            "diagnose 5,000 rounds, slowest",
            max(seconds),
            "s",
            f"{actor}; median {median(seconds):.1f} s",
            at_most=30,
        ),
        Figure(
            "diagnose: honest rounds left unexplained, most",
            max(others),
            "rounds",
            f"each: {others}",
            at_most=5,
        ),
        Figure("diagnose: mispaid rounds explained away", missed, "rounds", actor, at_most=0),
    ]
