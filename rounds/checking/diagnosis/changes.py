"""What each option could be instead: every other value, and the guesses that wrong rounds suggest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from rounds.checking.diagnosis.affected import DEFINED_BY, options_of
from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.commissions import (
    NO_COMMISSION,
    USUAL_PERCENT,
    likely_bands,
    likely_percentages,
    moved_bands,
    reported_wins,
)
from rounds.checking.diagnosis.fit import Fit, OptionChange
from rules import HandType, Outcome, RuleSet, Settlement, format_amount
from rules.engine.amounts import POINT
from rules.engine.commission import WHOLE
from rules.engine.hand_types import BY_KEY, KEYS, PLAIN_TYPES
from rules.engine.options import CHOICES, MULTIPLIER_RANGE, RANGES, SUIT_ORDERS, TIE_RULES, UNITS

# Where rooms usually rank the specials, lowest first.
USUAL_ORDER = ("straight", "silver", "gold", "flush", "full_house", "bomb", "five_small", "straight_flush")
# The specials that a hand without a niu can make, and that turn up often enough to tell.
MAY_LACK_A_NIU = ("straight", "flush", "full_house", "bomb")
COMMON_TIES = ("no_niu", "niu", "niu_niu")
# So many rounds are asked what a type pays, and what the commission is.
VOTING_ROUNDS, CHARGED_ROUNDS = 40, 300
# The true multiplier is among the few that most payouts imply.
MOST_MULTIPLIERS = 2
# A fault can be one point out as well, so a tolerance of whole points must explain this share of the rounds,
# or so many in which a cap was shared out.
SHARE_OF_ROUNDING, ROUNDED_SHARES = 0.05, 5
_VALUES: dict[str, Sequence[object]] = {
    **CHOICES,
    # Whether there are jokers shows in the cards.
    "jokers": ("wild", "ten"),
    **{option: range(low, high + 1) for option, (low, high) in RANGES.items()},
    **dict.fromkeys(("gold_tens", "ace_high_straight", "cap_wins"), (False, True)),
    "extra_bases": ([], ["triple"], ["run"], ["triple", "run"]),
    "suit_order": SUIT_ORDERS,
    "unit": UNITS,
}
_PRESET_PAY_TABLES = [
    {"multipliers": {plain.key: RuleSet.preset(name).multipliers[plain] for plain in PLAIN_TYPES}}
    for name in ("classic", "club", "crazy", "casino_equal")
]


def alternatives(rules: RuleSet, option: str) -> Iterable[OptionChange]:
    """The other values of one option, or the nearest. Rounds that rule these out have shown it."""
    options, played = options_of(rules), options_of(rules)["specials"]
    match option.split("."):
        case ["multipliers", key]:
            tables = {"": rules.multipliers, **rules.bet_kinds}.items()
            return [
                _paying(rules, kind, key, pays[BY_KEY[key]] + step)
                for kind, pays in tables
                for step in (1, -1)
            ]
        case ["ties", key]:
            return [{"ties": {key: rule}} for rule in TIE_RULES]
        case ["specials", key]:
            return [{"specials": toggled(played, key)}]
        case ["specials"]:
            return [
                {"specials": _moved(played, key, place)} for key in played for place in range(len(played))
            ]
        case ["specials_need_niu" | "joker_specials"]:
            keys = [key for key in played if key in MAY_LACK_A_NIU or option == "joker_specials"]
            return [
                {option: listed} for listed in (*(toggled(options[option], key) for key in keys), keys, [])
            ]
        case ["commission_percent"]:
            # Once any win has shown the commission it is never open, or a later overcharge could settle it.
            return [NO_COMMISSION if rules.bands else {"commission_percent": USUAL_PERCENT}]
        case ["commission_bands"]:
            # A log shows only the wins on either side of a band's start.
            return moved_bands(rules, lambda start: (start + POINT, start - POINT))
        case ["tolerance"]:
            # Shares are too rare to show at once how a game rounds them, and no round rules out a wider gap.
            may_round = rules.tolerance == 1 or (rules.tolerance, rules.cap, rules.unit) == (0, "pro_rata", 1)
            return [{"tolerance": format_amount(2)}] if may_round else []
    return every_value(option)


def guesses(fit: Fit, option: str) -> Iterable[OptionChange]:
    """Changes that may put the rounds right which are wrong about this option.

    Some change several options, where neither helps alone. `multipliers` and `ties` stand for whole tables,
    and `bands` for a commission that goes by the size of the win.
    """
    rules, options, wrong = fit.rules, fit.options, fit.wrong_about(option)
    match option.split("."):
        case ["multipliers", key]:
            return [each for kind in ("", *rules.bet_kinds) for each in _multipliers(wrong, rules, key, kind)]
        case ["multipliers"]:
            kinds = options["bet_kinds"]
            return [
                *_PRESET_PAY_TABLES,
                *({"bet_kinds": kinds | {kind: dict.fromkeys(KEYS, 1)}} for kind in kinds),
            ]
        case ["ties", key] if key in COMMON_TIES:
            by_cards = [{"ties": {key: rule}, "ace_high": "always"} for rule in ("high_card", "all_ranks")]
            return [*alternatives(rules, option), *by_cards]
        case ["ties"]:
            other = {"high_card": "all_ranks", "all_ranks": "high_card"}
            return [
                {"ties": {key: other[rule]}, **order}
                for key in COMMON_TIES
                if (rule := options["ties"][key]) in other
                if len({*fit.wrong_about(f"ties.{key}")} & {*fit.wrong_about("suit_order")}) > 1
                for order in every_value("suit_order")
            ]
        case ["specials", key] if key not in options["specials"]:
            return _with_special(fit, wrong, key)
        case ["specials", _key]:
            # A straight flush is a plain hand only if straights and flushes do not count either.
            unrelated = [key for key in options["specials"] if f"type.{key}" not in wrong[0].topics]
            return [*alternatives(rules, option), {"specials": unrelated}]
        case ["commission_percent"]:
            return [*alternatives(rules, option), *likely_percentages(wrong[:CHARGED_ROUNDS], rules)]
        case ["bands"]:
            return likely_bands(
                [*dict.fromkeys([*wrong[:CHARGED_ROUNDS], *fit.cases[:CHARGED_ROUNDS]])], rules
            )
        case ["commission_bands"]:
            wins = {
                win.gross for some in reported_wins(wrong[:VOTING_ROUNDS], rules).values() for win in some
            }
            return moved_bands(rules, lambda start: [win if win > start else win - 1 for win in sorted(wins)])
        case ["cap"]:
            # Where no balance is known, a cap would excuse any payout that is too small.
            has_balances = any(hand.balance is not None for case in wrong for hand in case.draft.hands)
            return every_value("banker_cap", "cap", "cap_wins") if has_balances else []
        case ["jokers"]:
            return every_value("jokers", "joker_ties")
        case ["tolerance"]:
            return _tolerances(fit)
    return alternatives(rules, option)


def every_value(*options: str) -> Iterator[OptionChange]:
    for values in product(*(_VALUES[option] for option in options)):
        yield dict(zip(options, values, strict=True))


def toggled(specials: Sequence[str], special: str) -> list[str]:
    """The list without this special, or else with it in its usual place."""
    if special in specials:
        return [other for other in specials if other != special]
    lower = USUAL_ORDER[: USUAL_ORDER.index(special)]
    return _moved(
        specials, special, max((at for at, key in enumerate(specials, 1) if key in lower), default=0)
    )


def has_fractions(cases: Iterable[Case]) -> bool:
    return any((seat.paid or 0) % POINT for case in cases for seat in case.draft.seats)


def _moved(specials: Sequence[str], special: str, place: int) -> list[str]:
    others = [other for other in specials if other != special]
    return [*others[:place], special, *others[place:]]


def _with_special(fit: Fit, wrong: Sequence[Case], special: str) -> Iterator[OptionChange]:
    """The rules with one more special, under each definition and likely multiplier."""
    played, need_niu = fit.options["specials"], fit.options["specials_need_niu"]
    variants = [{}, *(value for option in DEFINED_BY.get(special, ()) for value in every_value(option))]
    variants.append({"specials_need_niu": toggled(need_niu, special)})
    # It is also tried as the best special, because a hand that fits two counts as the higher one.
    variants.append({"specials": [*played, special]})
    for variant in variants:
        if rules := fit.changed(change := {"specials": toggled(played, special), **variant}):
            yield from ({**change, **pays} for pays in ({}, *_multipliers(wrong, rules, special)))


def _tolerances(fit: Fit) -> Iterator[OptionChange]:
    """One or two of the log's smallest units, and only where the game divides amounts and so must round."""
    rules = fit.rules
    if (
        rules.bands
        or rules.cap == "pro_rata"
        or any(seat.tax for case in fit.wrong for seat in case.draft.seats)
    ):
        unit = 1 if rules.unit == 1 or has_fractions(fit.cases) else POINT
        for change in ({"tolerance": format_amount(tolerance)} for tolerance in (unit, 2 * unit)):
            put_right = [
                case.settled(rules) for case in fit.wrong if not case.is_wrong(rules.changed(change))
            ]
            capped = sum(any(seat.limit is not None for seat in each.seats) for each in put_right if each)
            if unit == 1 or len(put_right) >= SHARE_OF_ROUNDING * len(fit.cases) or capped >= ROUNDED_SHARES:
                yield change


def _paying(rules: RuleSet, kind: str, key: str, multiplier: int) -> OptionChange:
    kinds, pays = options_of(rules)["bet_kinds"], {key: multiplier}
    return {"bet_kinds": kinds | {kind: kinds[kind] | pays}} if kind else {"multipliers": pays}


def _multipliers(cases: Sequence[Case], rules: RuleSet, key: str, kind: str = "") -> list[OptionChange]:
    """What the payouts imply most often for duels that this type won. `kind` is a kind of bet."""
    votes, winner = Counter[int](), BY_KEY[key]
    for case in cases[:VOTING_ROUNDS]:
        if (settlement := case.settled(rules)) and settlement.bid:
            votes.update(_implied_multipliers(case, settlement, case.layered(rules), winner, kind))
    low, high = MULTIPLIER_RANGE
    now = (rules.bet_kinds[kind] if kind else rules.multipliers)[winner]
    likely = [pays for pays, _votes in votes.most_common() if low <= pays <= high and pays != now]
    return [_paying(rules, kind, key, pays) for pays in likely[:MOST_MULTIPLIERS]]


def _implied_multipliers(
    case: Case, settlement: Settlement, rules: RuleSet, winner: HandType, kind: str
) -> Iterator[int]:
    """For each stake, the multiplier that would account for its payout if all the other rules are right."""
    seats, payoffs = case.draft.seats, settlement.seats
    # The signed points that each stake has on duels that this type won.
    stakes = [
        sum(
            (points or 0) * (settlement.bid or 1) * _sign_if_won_by(winner, settlement, seat)
            for seat, points, its_kind in payoff.bets
            if its_kind == kind
        )
        for payoff in payoffs
    ]
    # The centre's result blurs many duels, so it is asked only where no other is reported.
    if sum(seat.paid is not None for seat in seats) == 1 and not settlement.banker.bounds:
        stakes[settlement.centre] = -sum(stakes)
    now = (rules.bet_kinds[kind] if kind else rules.multipliers)[winner]
    for seat, payoff, stake in zip(seats, payoffs, stakes, strict=True):
        if stake and seat.paid is not None:
            is_free = seat.tax is None and payoff.banker and rules.commission_from == "players"
            gross = seat.paid if is_free else _before_commission(seat.paid, seat.tax, rules)
            # A loss gets two votes, because no commission blurs its amount.
            yield from [now + round((gross - payoff.full) / stake)] * (1 if stake > 0 else 2)


def _sign_if_won_by(winner: HandType, settlement: Settlement, seat: int) -> int:
    hand = settlement.hands[seat - 1]
    if hand.outcome == Outcome.WIN:
        return hand.type == winner
    return -(hand.outcome == Outcome.LOSE and settlement.banker.type == winner)


def _before_commission(paid: int, tax: int | None, rules: RuleSet) -> float:
    if tax is not None:
        return paid + tax
    if paid > 0:
        for band in reversed(rules.bands):
            if (gross := (paid + band.fixed) * WHOLE / (WHOLE - band.rate)) > band.over:
                return gross
    return paid
