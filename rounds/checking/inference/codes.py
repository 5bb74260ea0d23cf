"""Works out a log's type codes from the cards beside them, and each table's base stake from its payouts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction

from rounds.checking.diagnosis.affected import possible_types
from rounds.core.draft import Draft
from rules import Hand, HandType
from rules.engine.amounts import POINT
from rules.engine.cards import DECK
from rules.engine.classify import type_of
from rules.engine.hand_types import PLAIN_TYPES, SPECIAL_TYPES
from rules.engine.rule_set import RuleSet

# A log with more different codes than this has something else in that field.
MOST_CODES = 200
# So many hands, in such a share, overrule the numbering that the other codes follow.
ENOUGH_HANDS, CLEAR_SHARE = 3, 0.8
# Each special under the definition that most rooms use, to tell gold from silver.
_USUAL = {special: RuleSet.from_options({"specials": [special.key]}) for special in SPECIAL_TYPES}

Code = int | str


def numbering_fit(drafts: Iterable[Draft]) -> int:
    """How well rounds that were read under some card scheme bear it out, by their claims and winners."""
    claims, winners = Counter[tuple[str, HandType]](), 0
    for draft in drafts:
        types = [possible_types(hand.cards)[0] for hand in draft.hands]
        centre = next((own for hand, own in zip(draft.hands, types, strict=True) if hand.banker), max(types))
        for hand, own in zip(draft.hands, types, strict=True):
            claims[hand.claimed_type, own] += bool(hand.claimed_type)
            winners += (own - centre) * (hand.paid or 0) > 0 or (own == max(types) and (hand.paid or 0) > 0)
    commonest = {claim: count for (claim, _type), count in reversed(claims.most_common())}
    return winners + sum(commonest.values())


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
            if len(self._with_jokers[code]) < 200:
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
        return offset if offset != MOST_CODES and count > 0.6 * votes.total() else None

    def _special(self, code: Code) -> HandType | None:
        """The special that nearly all of a code's hands are. Of several, the one that no other code has."""
        own = Counter[HandType]()
        for types, count in self._hands[code].items():
            own.update(dict.fromkeys(_specials(types), count))
        for cards in self._with_jokers[code] if not self._hands[code] else ():
            own.update(_specials(possible_types(cards)))
        total = self._hands[code].total() or len(self._with_jokers[code])
        fitting = [special for special, count in own.items() if count >= 0.7 * total]

        def rank(special: HandType) -> tuple[float, ...]:
            everywhere = sum(usual[special] for usual in self._usual.values())
            rarity = special in (HandType.STRAIGHT_FLUSH, HandType.BOMB, HandType.FIVE_SMALL, HandType.GOLD)
            return own[special], self._usual[code][special] / max(everywhere, 1), rarity

        return max(fitting, key=rank, default=None)


def _specials(types: tuple[HandType, ...]) -> list[HandType]:
    return [hand_type for hand_type in types if hand_type.is_special]


class BaseCounter:
    """Takes rounds that were read with a base of one point, so that each bet is its multiple."""

    def __init__(self) -> None:
        # For each table, its payouts by the winner's type, the amount for each multiple, and whether it was a
        # loss.
        self._ratios: defaultdict[str, Counter[tuple[HandType, Fraction, bool]]] = defaultdict(Counter)

    @property
    def tables(self) -> Iterable[str]:
        return self._ratios.keys()

    def add(self, draft: Draft) -> None:
        ratios = self._ratios[draft.table]
        if ratios.total() >= 300 or draft.bid is None:
            return
        types = [possible_types(hand.cards) for hand in draft.hands]
        bankers = [found for hand, found in zip(draft.hands, types, strict=True) if hand.banker]
        for hand, own in zip(draft.hands, types, strict=True):
            if not hand.paid or not hand.bet or hand.banker or (hand.paid > 0 and not bankers):
                continue
            winner = (
                own if hand.paid > 0 else max(bankers or types, key=lambda found: (len(found) > 1, found))
            )
            if len(winner) == 1:
                amount = abs(hand.paid + (hand.tax or 0))
                ratios[winner[0], Fraction(amount * POINT, hand.bet * draft.bid), hand.paid < 0] += 1

    def bases(self) -> int | dict[str, int] | None:
        """In hundredths: one for all tables if they agree. A table whose payouts leave a doubt has none."""
        multipliers = self._multipliers()
        votes: dict[str, Counter[int]] = {}
        for table, ratios in self._ratios.items():
            votes[table] = Counter()
            for (winner, ratio, lost), count in ratios.items():
                if winner in multipliers and (base := ratio / multipliers[winner]).denominator == 1:
                    # A win may have paid commission, so it never outvotes a loss.
                    votes[table][int(base)] += count * 100 if lost else 1
        found = {table: counts.most_common(1)[0] for table, counts in votes.items() if counts}
        sure = {table: base for table, (base, count) in found.items() if count >= 200}
        usual = set(sure.values())
        if len(usual) == 1 and all(base in usual for base, count in found.values() if count >= 100):
            return usual.pop()
        return {table: base for table, (base, _count) in found.items() if base in usual} or None

    def _multipliers(self) -> Mapping[HandType, Fraction]:
        """What each type pays, measured at the tables where a hand without a niu, or niu 1, has won."""
        votes: defaultdict[HandType, Counter[Fraction]] = defaultdict(Counter)
        for ratios in self._ratios.values():
            losses = [(winner, ratio, count) for (winner, ratio, lost), count in ratios.most_common() if lost]
            base = next((ratio for winner, ratio, _count in losses if winner <= HandType.NIU_1), None)
            for winner, ratio, count in losses if base else ():
                votes[winner][ratio / base] += count  # type: ignore[operator]
        return {winner: counts.most_common(1)[0][0] for winner, counts in votes.items()}
