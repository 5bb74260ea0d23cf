"""What a round's other fields may say: which one is its room, and which status calls it off."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt

from rounds.checking.diagnosis.affected import SPECIAL_TOPICS
from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.menu import LEAST_GAIN
from rounds.core.schedule import Values, pays_nothing
from rules import RuleSet
from rules.engine.hand_types import PLAIN_TYPES

# A field is tried as the room if wrong rounds gather by its values, by so many standard deviations.
LEAST_CLUSTERING = 3
# The rounds of one type of hand are looked at apart if this share of them is wrong.
SHARE_WRONG = 0.1
# A field whose values have fewer rounds each is an id or an amount.
LEAST_ROUNDS_A_ROOM = 4
# A field with more values than this is no status.
MOST_STATUSES = 8
# A status calls rounds off if this share of them pay nothing. The others are judged like any round.
SHARE_UNPAID = 0.8
_ROBOT_WORDS = ("bot", "android", "npc", "机器")


def cancelling_statuses(cases: Sequence[Case]) -> Values:
    """The statuses under which nothing is paid, where under others, or without one, something is."""
    unpaid = Counter(pair for case in cases if pays_nothing(case.draft) for pair in case.draft.fields.items())
    found = {}
    for name in dict.fromkeys(name for name, _value in unpaid):
        rounds = Counter(case.setting.value(name) for case in cases)
        values = frozenset(value for value in rounds if unpaid[name, value] >= SHARE_UNPAID * rounds[value])
        if 0 < len(values) < len(rounds) <= MOST_STATUSES:
            found[name] = values
    return found


def likely_rooms(cases: Sequence[Case], rules: RuleSet) -> list[str]:
    """The other fields than the table by whose values the wrong rounds gather, the likeliest first."""
    wrong = {case for case in cases if case.is_wrong(rules)}
    # Rooms that differ in their specials show that in too few rounds to stand out among all. And rules that
    # take one multiplier from each of two rooms are as often wrong in both, but for different hands.
    topics = [SPECIAL_TOPICS, *({f"type.{plain.key}"} for plain in PLAIN_TYPES)]
    parts = ([case for case in cases if not some.isdisjoint(case.topics)] for some in topics)
    bad_parts = [part for part in parts if len(wrong.intersection(part)) >= SHARE_WRONG * len(part)]
    clustering = {
        name: max(_clustering(some, wrong, name) for some in (cases, *bad_parts))
        for name in sorted({name for case in cases for name in case.draft.fields})
        if len({case.setting.value(name) for case in cases}) <= len(cases) / LEAST_ROUNDS_A_ROOM
    }
    likely = [name for name in clustering if clustering[name] > LEAST_CLUSTERING]
    return sorted(
        (name for name in likely if not _says_who_played(name, cases)), key=lambda name: -clustering[name]
    )


def _clustering(cases: Sequence[Case], wrong: set[Case], name: str) -> float:
    """Pearson's statistic, in standard deviations above what chance gives."""
    sizes = Counter(case.setting.value(name) for case in cases)
    wrong_at = Counter(case.setting.value(name) for case in cases if case in wrong)
    if len(sizes) < 2 or not LEAST_GAIN <= wrong_at.total() < len(cases):
        return 0
    share, freedom = wrong_at.total() / len(cases), len(sizes) - 1
    squares = sum((wrong_at[value] - share * size) ** 2 / size for value, size in sizes.items())
    return (squares / (share * (1 - share)) - freedom) / sqrt(2 * freedom)


def _says_who_played(name: str, cases: Sequence[Case]) -> bool:
    """A player, the banker's seat or the presence of robots is never a rule, whatever field holds it."""
    if any(word in name.lower() for word in _ROBOT_WORDS):
        return True
    names_a_player = 0
    # For each value of the field, what its rounds have been seen to be like.
    traits: defaultdict[str, set[tuple[object, ...]]] = defaultdict(set)
    for case in cases:
        value, seats = case.setting.value(name), case.draft.seats
        names_a_player += bool(value) and any(value in (seat.player, seat.display_name) for seat in seats)
        banker = next((hand for hand in case.draft.hands if hand.banker), None)
        traits[value].add(
            (any(seat.robot for seat in seats), banker and banker.robot, banker and banker.seat)
        )
    if names_a_player > len(cases) / 2:
        return True
    by_trait = zip(*(map(set, zip(*seen, strict=True)) for seen in traits.values()), strict=True)
    # The field gives a trait away if each value goes with one state of it, and not all with the same.
    return any(
        all(len(states) == 1 for states in by_value) and len(set().union(*by_value) - {None}) > 1
        for by_value in by_trait
    )
