"""Works out a log's type codes from the cards beside them."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from rounds.checking.diagnosis.affected import possible_types
from rules import Hand, HandType
from rules.engine.card_codes import Code
from rules.engine.cards import FIRST_JOKER
from rules.engine.classify import type_of
from rules.engine.hand_types import PLAIN_TYPES, SPECIAL_TYPES
from rules.engine.rule_set import RuleSet

# So many hands, in such a share, overrule the numbering that the other codes follow.
ENOUGH_HANDS, CLEAR_SHARE = 3, 0.8
# Codes follow the nius' numbers if this share of the hands say so, which leaves room for specials and faults.
IN_STEP = 0.6
# A code means a special if this share of its hands are one. A rare code may have a fault among a few hands.
MOSTLY_SPECIAL = 0.7
# Each special under the definition that most rooms use, to tell gold from silver.
_USUAL = {special: RuleSet.from_options({"specials": [special.key]}) for special in SPECIAL_TYPES}
_RAREST = (HandType.STRAIGHT_FLUSH, HandType.BOMB, HandType.FIVE_SMALL, HandType.GOLD)


def type_codes(claims: Mapping[Code, list[Hand]]) -> dict[Code, HandType]:
    """A text that says nothing clear is left out, and so stays the unknown claim that it is."""
    hands = {code: [hand for hand in some if max(hand) < FIRST_JOKER] for code, some in claims.items()}
    types = {code: list(map(possible_types, some)) for code, some in hands.items()}
    usual = Counter(
        (code, kind)
        for code in hands
        for hand, kinds in zip(hands[code], types[code], strict=True)
        for kind in kinds
        if kind.is_special and type_of(hand, _USUAL[kind]) == kind
    )

    def special_of(code: Code) -> HandType | None:
        """The special that nearly all of a code's hands are. Of several, the one that no other code has."""
        # Hands with jokers count only for a code that has no others.
        own = types[code] or list(map(possible_types, claims[code]))
        ranks = {
            kind: (count, usual[code, kind] / (sum(usual[one, kind] for one in hands) or 1), kind in _RAREST)
            for kind, count in Counter(chain(*own)).items()
            if kind.is_special and count >= MOSTLY_SPECIAL * len(own)
        }
        return max(ranks, key=ranks.__getitem__, default=None)

    # Most servers add one offset to a niu's number to make its code.
    nius = [(code, kinds[0]) for code in types for kinds in types[code] if kinds[0] != HandType.NO_NIU]
    votes = Counter(code - niu for code, niu in nius if isinstance(code, int))
    offsets = [offset for offset, count in votes.items() if count > IN_STEP * len(nius)]
    in_step: dict[Code, HandType] = {offset + niu: niu for offset in offsets for niu in PLAIN_TYPES[1:]}
    found = {}
    for code, own in types.items():
        # Under extra bases a hand may be any of its plain types.
        plain = Counter(kind for kind in chain(*own) if not kind.is_special)
        [(seen, count)], special = plain.most_common(1) or [(HandType.NO_NIU, 0)], special_of(code)
        is_clear = count >= max(ENOUGH_HANDS, CLEAR_SHARE * len(own))
        if code in in_step:
            found[code] = (
                seen if is_clear else special if special and len(own) >= ENOUGH_HANDS else in_step[code]
            )
        elif special or is_clear or isinstance(code, int):
            found[code] = special or seen
    return found
