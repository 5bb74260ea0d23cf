"""The values that each option could take instead."""

from collections.abc import Iterator, Sequence
from itertools import product

from rounds.diagnosis.fit import Change
from rules.engine.options import CHOICES, RANGES, SUIT_ORDERS, TIE_RULES, UNITS

# Where rooms usually rank the specials, lowest first.
USUAL_ORDER = ("straight", "silver", "gold", "flush", "full_house", "bomb", "five_small", "straight_flush")
VALUES: dict[str, Sequence[object]] = {
    **CHOICES,
    **{option: range(low, high + 1) for option, (low, high) in RANGES.items()},
    **dict.fromkeys(("gold_tens", "ace_high_straight", "cap_wins"), (False, True)),
    "suit_order": SUIT_ORDERS,
    "unit": UNITS,
}
DEFINED_BY = {
    "silver": ("silver_tens",),
    "gold": ("gold_tens",),
    "five_small": ("five_small_total", "five_small_card"),
    "straight": ("ace_high_straight",),
    "straight_flush": ("ace_high_straight",),
}


def every_value(*options: str) -> Iterator[Change]:
    for values in product(*(VALUES[option] for option in options)):
        yield dict(zip(options, values, strict=True))


def tie_rules(key: str) -> Iterator[Change]:
    return ({"ties": {key: rule}} for rule in TIE_RULES)


def definitions(special: str) -> Iterator[Change]:
    if special != "five_small":
        return every_value(*DEFINED_BY.get(special, ()))
    # Beside four aces, no card can pass the total less four: any limit from there up is no limit.
    return (
        change
        for change in reversed(list(every_value(*DEFINED_BY[special])))
        if change["five_small_card"] == 10 or change["five_small_card"] < change["five_small_total"] - 4
    )


def without(specials: Sequence[str], special: str) -> list[str]:
    return [other for other in specials if other != special]


def with_usual_place(specials: Sequence[str], special: str) -> list[str]:
    lower = USUAL_ORDER[: USUAL_ORDER.index(special)]
    place = max((place for place, other in enumerate(specials, start=1) if other in lower), default=0)
    return [*specials[:place], special, *specials[place:]]


def every_place(specials: Sequence[str], special: str) -> Iterator[list[str]]:
    """The list with this special in each place there is."""
    others = without(specials, special)
    return ([*others[:place], special, *others[place:]] for place in range(len(others) + 1))
