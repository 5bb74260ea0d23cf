"""Works out a log's type codes from the cards beside them."""

from collections import Counter, defaultdict

from rounds.checking.diagnosis.affected import possible_types
from rules import Hand, HandType
from rules.engine.cards import DECK
from rules.engine.classify import type_of
from rules.engine.hand_types import PLAIN_TYPES, SPECIAL_TYPES
from rules.engine.rule_set import RuleSet

# A log with more different codes than this has something else in that field.
MOST_CODES = 200
# So many hands, in such a share, overrule the numbering that the other codes follow.
ENOUGH_HANDS, CLEAR_SHARE = 3, 0.8
# Codes follow the nius' numbers if this share of the hands say so, which leaves room for specials and faults.
IN_STEP = 0.6
# A code means a special if this share of its hands are one. A rare code may have a fault among a few hands.
MOSTLY_SPECIAL = 0.7
# Hands with jokers count only for a code that has no others, and so many are enough for that.
MOST_WITH_JOKERS = 200
# Each special under the definition that most rooms use, to tell gold from silver.
_USUAL = {special: RuleSet.from_options({"specials": [special.key]}) for special in SPECIAL_TYPES}

Code = int | str


class TypeCodeCounter:
    def __init__(self) -> None:
        # For each code, its hands by all the types that they could be.
        self._hands: defaultdict[Code, Counter[tuple[HandType, ...]]] = defaultdict(Counter)
        self._usual: defaultdict[Code, Counter[HandType]] = defaultdict(Counter)
        self._with_jokers: defaultdict[Code, list[Hand]] = defaultdict(list)

    def add(self, code: Code, cards: Hand) -> None:
        if code not in self._hands and len(self._hands) >= MOST_CODES:
            return
        hands = self._hands[code]
        if max(cards) >= len(DECK):
            if len(self._with_jokers[code]) < MOST_WITH_JOKERS:
                self._with_jokers[code].append(cards)
            return
        types = possible_types(cards)
        hands[types] += 1
        for special in _specials(types):
            self._usual[code][special] += type_of(cards, _USUAL[special]) == special

    def meanings(self) -> dict[Code, HandType]:
        """A text that says nothing clear is left out, and so stays the unknown claim that it is."""
        offset = self._offset()
        found: dict[Code, HandType] = {}
        for code, hands in self._hands.items():
            plain = Counter[HandType]()
            for types, count in hands.items():
                # Under extra bases a hand may be any of its plain types.
                plain.update({hand_type: count for hand_type in types if not hand_type.is_special})
            seen, count = max(plain.items(), key=lambda entry: entry[1], default=(None, 0))
            is_clear = count >= max(ENOUGH_HANDS, CLEAR_SHARE * hands.total())
            special = self._special(code)
            in_step = isinstance(code, int) and offset is not None and 1 <= code - offset <= HandType.NIU_NIU
            if in_step and not is_clear and not (special and hands.total() >= ENOUGH_HANDS):
                found[code] = PLAIN_TYPES[int(code) - (offset or 0)]
            elif (special and not in_step) or (special and not is_clear):
                found[code] = special
            elif is_clear or isinstance(code, int):
                found[code] = HandType.NO_NIU if seen is None else seen
        return found

    def _offset(self) -> int | None:
        """What most servers add to a niu's number to make its code."""
        votes = Counter[int]()
        for code, hands in self._hands.items():
            for types, count in hands.items():
                if types[0] != HandType.NO_NIU:
                    votes[code - types[0] if isinstance(code, int) else MOST_CODES] += count
        [(offset, count)] = votes.most_common(1) or [(MOST_CODES, 0)]
        return offset if offset != MOST_CODES and count > IN_STEP * votes.total() else None

    def _special(self, code: Code) -> HandType | None:
        """The special that nearly all of a code's hands are. Of several, the one that no other code has."""
        own = Counter[HandType]()
        for types, count in self._hands[code].items():
            own.update(dict.fromkeys(_specials(types), count))
        for cards in self._with_jokers[code] if not self._hands[code] else ():
            own.update(_specials(possible_types(cards)))
        total = self._hands[code].total() or len(self._with_jokers[code])
        fitting = [special for special, count in own.items() if count >= MOSTLY_SPECIAL * total]

        def rank(special: HandType) -> tuple[float, ...]:
            everywhere = sum(usual[special] for usual in self._usual.values())
            rarity = special in (HandType.STRAIGHT_FLUSH, HandType.BOMB, HandType.FIVE_SMALL, HandType.GOLD)
            return own[special], self._usual[code][special] / max(everywhere, 1), rarity

        return max(fitting, key=rank, default=None)


def _specials(types: tuple[HandType, ...]) -> list[HandType]:
    return [hand_type for hand_type in types if hand_type.is_special]
