"""What each option could be instead: every other value, and the guesses that wrong rounds suggest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, product

from rounds.checking.diagnosis.affected import COMMON_TIES, DEFINED_BY, USUAL_ORDER, options_of
from rounds.checking.diagnosis.fit import LEAST_SUPPORT, Case, Fit, OptionChange, stretches
from rules import RuleSet, format_amount, parse_amount
from rules.engine.amounts import POINT
from rules.engine.commission import WHOLE, percentage_of
from rules.engine.hand_types import BY_KEY, KEYS, PLAIN_TYPES
from rules.engine.options import (
    BAND_KEYS,
    CHOICES,
    HIGHEST_COMMISSION,
    MULTIPLIER_RANGE,
    RANGES,
    SUIT_ORDERS,
    TIE_RULES,
    UNITS,
)

# The specials that a hand without a niu can make, and that turn up often enough to tell.
MAY_LACK_A_NIU = ("straight", "flush", "full_house", "bomb")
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
NO_COMMISSION = {"commission_percent": 0, "commission_bands": []}
# Nearly every house takes 5%, and we know of none that admits to more than 6%.
USUAL_PERCENT, HIGHEST_USUAL_PERCENT = 5, 6
# Rates are hundredths of a percent.
HIGHEST_RATE = HIGHEST_COMMISSION * POINT
ROUND_STEPS = (500, 100, 50, 25, 10, 5, 1)
# Bands are looked for at multiples of a quarter of a percent.
BAND_RATES = sorted(range(0, HIGHEST_RATE + 1, 25), key=lambda rate: (rate % 100, rate))
MOST_CHARGES = 6
# Some rate and fixed sum fit any two sizes of win, so a band has to fit more than that.
LEAST_SIZES = 4
# Bands must fit this share of the wins. Faults and other pay tables account for the rest.
SHARE_IN_BANDS = 0.8

# A win, and what the game kept back from it.
Win = tuple[int, int]
# A rate, and a fixed sum.
Charge = tuple[int, int]


def alternatives(rules: RuleSet, option: str) -> Iterable[OptionChange]:
    """The other values of one option, or the nearest. Rounds that rule these out have shown it."""
    played = options_of(rules)["specials"]
    match option.split("."):
        case ["multipliers", key]:
            kinds = ("", *rules.bet_kinds)
            return [
                _paying(rules, kind, key, _pays(rules, kind, key) + by) for kind in kinds for by in (1, -1)
            ]
        case ["ties", key]:
            return [{"ties": {key: rule}} for rule in TIE_RULES]
        case ["specials", key]:
            return [{"specials": toggled(played, key)}]
        case ["specials"]:
            return [{"specials": _moved(played, key, at)} for key in played for at in range(len(played))]
        case ["specials_need_niu" | "joker_specials"]:
            keys = [key for key in played if key in MAY_LACK_A_NIU or option == "joker_specials"]
            near = [toggled(options_of(rules)[option], key) for key in keys]
            return [{option: listed} for listed in (*near, keys, [])]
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
            kinds, even = options["bet_kinds"], dict.fromkeys(KEYS, 1)
            return [*_PRESET_PAY_TABLES, *({"bet_kinds": kinds | {kind: even}} for kind in kinds)]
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
            return likely_bands(dict.fromkeys(wrong[:CHARGED_ROUNDS] + fit.cases[:CHARGED_ROUNDS]), rules)
        case ["commission_bands"]:
            sizes = sorted({gross for gross, _kept in chain(*reported_wins(wrong[:VOTING_ROUNDS], rules))})
            return moved_bands(rules, lambda start: [size if size > start else size - 1 for size in sizes])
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
    place = max((at for at, key in enumerate(specials, 1) if key in lower), default=0)
    return _moved(specials, special, place)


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
    rules, is_taxed = fit.rules, any(seat.tax for case in fit.wrong for seat in case.draft.seats)
    unit = 1 if rules.unit == 1 or has_fractions(fit.cases) else POINT
    for tolerance in (unit, 2 * unit) if rules.bands or rules.cap == "pro_rata" or is_taxed else ():
        wider = rules.changed(change := {"tolerance": format_amount(tolerance)})
        put_right = [case.settled(rules) for case in fit.wrong if not case.is_wrong(wider)]
        capped = sum(any(seat.limit is not None for seat in each.seats) for each in put_right if each)
        if unit == 1 or len(put_right) >= SHARE_OF_ROUNDING * len(fit.cases) or capped >= ROUNDED_SHARES:
            yield change


def _pays(rules: RuleSet, kind: str, key: str) -> int:
    """What a type pays on a kind of bet, or with no `kind` on an ordinary one."""
    return (rules.bet_kinds[kind] if kind else rules.multipliers)[BY_KEY[key]]


def _paying(rules: RuleSet, kind: str, key: str, multiplier: int) -> OptionChange:
    kinds, pays = options_of(rules)["bet_kinds"], {key: multiplier}
    return {"bet_kinds": kinds | {kind: kinds[kind] | pays}} if kind else {"multipliers": pays}


def _multipliers(cases: Sequence[Case], rules: RuleSet, key: str, kind: str = "") -> list[OptionChange]:
    """What the payouts imply most often for duels that this type won."""
    votes = Counter(chain(*(_implied_multipliers(case, rules, key, kind) for case in cases[:VOTING_ROUNDS])))
    (low, high), now = MULTIPLIER_RANGE, _pays(rules, kind, key)
    likely = [pays for pays, _votes in votes.most_common() if low <= pays <= high and pays != now]
    return [_paying(rules, kind, key, pays) for pays in likely[:MOST_MULTIPLIERS]]


def _implied_multipliers(case: Case, rules: RuleSet, key: str, kind: str) -> Iterator[int]:
    """For each stake, the multiplier that would account for its payout if all the other rules are right."""
    if (settlement := case.settled(rules)) is None or not (bid := settlement.bid):
        return
    rules, seats, payoffs, winner = case.layered(rules), case.draft.seats, settlement.seats, BY_KEY[key]
    centre = settlement.banker
    # For each hand, 1 if it won with this type and -1 if it lost to it.
    signs = [
        hand.type == winner if hand.outcome == "win" else -(hand.outcome == "lose" and centre.type == winner)
        for hand in settlement.hands
    ]
    stakes = [
        bid * sum((points or 0) * signs[seat - 1] for seat, points, its in payoff.bets if its == kind)
        for payoff in payoffs
    ]
    # The centre's result blurs many duels, so it is asked only where no other is reported.
    if sum(seat.paid is not None for seat in seats) == 1 and not centre.bounds:
        stakes[settlement.centre] = -sum(stakes)
    for seat, payoff, stake in zip(seats, payoffs, stakes, strict=True):
        if stake and seat.paid is not None:
            is_charged = seat.tax is None and not (payoff.banker and rules.commission_from == "players")
            gross = _before_commission(seat.paid, rules) if is_charged else seat.paid + (seat.tax or 0)
            # A loss gets two votes, because no commission blurs its amount.
            yield from [_pays(rules, kind, key) + round((gross - payoff.full) / stake)] * (1 + (stake < 0))


def _before_commission(paid: int, rules: RuleSet) -> float:
    for band in reversed(rules.bands) if paid > 0 else ():
        if (gross := (paid + band.fixed) * WHOLE / (WHOLE - band.rate)) > band.over:
            return gross
    return paid


def likely_percentages(cases: Iterable[Case], rules: RuleSet) -> Iterator[OptionChange]:
    for wins, unit in product(reported_wins(cases, rules), _units(rules)):
        for rate in _likely_rates(wins, unit):
            yield from _from_anyone({"commission_percent": format_amount(rate)}, unit, rules)


def likely_bands(cases: Iterable[Case], rules: RuleSet) -> Iterator[OptionChange]:
    wins, _of_bankers = reported_wins(cases, rules)
    known = dict.fromkeys([(0, 0), *((band.rate, band.fixed) for band in rules.bands)])
    for unit in _units(rules):
        if bands := _best_bands(wins, list(known), unit):
            yield from _from_anyone({"commission_bands": bands}, unit, rules)


def moved_bands(rules: RuleSet, starts: Callable[[int], Iterable[int]]) -> Iterator[OptionChange]:
    """Each band with the other `starts` that its own suggests."""
    bands = options_of(rules)["commission_bands"]
    for position, band in enumerate(rules.commission_bands):
        for start in starts(band.over) if band.over else ():
            moved = {**bands[position], "over": format_amount(start)}
            yield {"commission_bands": [*bands[:position], moved, *bands[position + 1 :]]}


def _units(rules: RuleSet) -> list[int]:
    """The one in use comes first, as do the payers below, since a tie goes to the earlier change."""
    return sorted(map(parse_amount, UNITS), key=lambda unit: unit != rules.unit)


def _from_anyone(commission: OptionChange, unit: int, rules: RuleSet) -> Iterator[OptionChange]:
    for payers in dict.fromkeys([rules.commission_from, *CHOICES["commission_from"]]):
        yield {**NO_COMMISSION, **commission, "unit": format_amount(unit), "commission_from": payers}


def reported_wins(cases: Iterable[Case], rules: RuleSet) -> tuple[list[Win], list[Win]]:
    """The wins whose commission shows: the players', and the bankers'."""
    wins: tuple[list[Win], list[Win]] = [], []
    for case in cases:
        settlement = case.settled(rules)
        for seat, payoff in zip(case.draft.seats, settlement.seats, strict=True) if settlement else ():
            # With several bets, it would matter what the commission is taken on.
            if seat.paid is not None and seat.paid > 0 and len(payoff.bets) <= 1:
                kept = payoff.amount - seat.paid if seat.tax is None else seat.tax
                if kept >= 0:
                    wins[payoff.banker].append((seat.paid + kept, kept))
    return wins


def _likely_rates(wins: Iterable[Win], unit: int) -> Iterator[int]:
    """The rates that fit the most wins, roundest first. Rounding down leaves each win a range of rates."""
    edges = [0] * (HIGHEST_RATE + 2)
    for gross, kept in wins:
        lowest, past = -(-kept * WHOLE // gross), -(-(kept + unit) * WHOLE // gross)
        if kept % unit == 0 and lowest <= HIGHEST_RATE:
            edges[lowest] += 1
            edges[min(past, HIGHEST_RATE + 1)] -= 1
    fitted = list(accumulate(edges))
    best = 0
    for step in ROUND_STEPS:
        # Zero is left out: it is always tried, and bankers who pay nothing would outvote the true rate.
        rate = max(range(step, HIGHEST_RATE + 1, step), key=fitted.__getitem__)
        if fitted[rate] >= (best + LEAST_SUPPORT if best else 1):
            best = fitted[rate]
            yield rate


def _best_bands(wins: Sequence[Win], known: list[Charge], unit: int) -> list[dict[str, str]]:
    """The bands that fit the most sizes of win. Empty where a plain percentage does as well."""
    # Of the amounts that were kept from one size of win, the commonest is believed.
    counts = Counter(wins)
    sizes = sorted(dict(win for win, _count in reversed(counts.most_common())).items())
    charges = _common_charges(sizes, known, unit)
    misfits = [[0 if _fits(charge, win, unit) else counts[win] for charge in charges] for win in sizes]
    # A new band costs more than two wins that do not fit, so that a stray payout makes none.
    cuts, bands, fitting = dict(stretches(misfits, LEAST_SUPPORT + 0.5)), dict[int, Charge](), 0
    for at, win in enumerate(sizes):
        if at in cuts:
            bands[at and _roundest(sizes[at - 1][0], win[0])] = charge = charges[cuts[at]]
        fitting += counts[win] * _fits(charge, win, unit)
    # Rooms with different percentages look like bands that come and go, and leave many wins unexplained.
    if len(set(bands.values())) < len(bands) or fitting < SHARE_IN_BANDS * len(wins):
        return []
    if len(bands) == 1 and not bands[0][1]:
        return []
    written = [map(format_amount, (over, *charge)) for over, charge in bands.items() if over or any(charge)]
    return [dict(zip(BAND_KEYS, band, strict=True)) for band in written]


def _common_charges(sizes: Sequence[Win], charges: list[Charge], unit: int) -> list[Charge]:
    """These charges, then the one that fits the most of the other sizes, and so on."""
    sizes = [win for win in sizes if not any(_fits(charge, win, unit) for charge in charges)]
    exact = ((rate, kept - percentage_of(gross, rate, unit)) for rate in BAND_RATES for gross, kept in sizes)
    for charge, votes in Counter(charge for charge in exact if charge[1] >= 0).most_common(1):
        if votes >= LEAST_SIZES and len(charges) <= MOST_CHARGES:
            return _common_charges(sizes, [*charges, charge], unit)
    return charges


def _fits(charge: Charge, win: Win, unit: int) -> bool:
    (rate, fixed), (gross, kept) = charge, win
    return min(percentage_of(gross, rate, unit) + fixed, gross) == kept


def _roundest(low: int, past: int) -> int:
    """The roundest amount from `low` up to, but not including, `past`."""
    step: int = 10 ** len(str(past))
    while (amount := -(-low // step) * step) >= past:
        step //= 10
    return amount
