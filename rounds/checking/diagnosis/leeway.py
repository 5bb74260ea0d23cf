"""Finds other rules that would put a wrong round right, and that the log has not ruled out."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from rounds.checking.diagnosis.affected import DEFINED_BY, topics_between
from rounds.checking.diagnosis.candidates import every_value
from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.fit import LEAST_SUPPORT, Fit, OptionChange
from rounds.checking.diagnosis.odd import is_odd, with_rising_pay
from rounds.checking.diagnosis.search import multipliers, pay_table, search, special_changes
from rounds.checking.diagnosis.undecided import alternatives, changed_options, may_change
from rules import HandType, RuleSet
from rules.engine.hand_types import PLAIN_TYPES, SPECIAL_TYPES

# What a room may choose for itself, beside what the plain types pay.
ROOMS_SPECIALS = [
    f"{table}.{special.key}" for table in ("specials", "multipliers") for special in SPECIAL_TYPES
]

# All that is said of the specials. Each rule set must show these for itself.
OF_SPECIALS = {
    *ROOMS_SPECIALS,
    *(f"ties.{special.key}" for special in SPECIAL_TYPES),
    *(option for options in DEFINED_BY.values() for option in options),
    "specials_need_niu",
}


def only_changing(rules: RuleSet, open_options: Collection[str]) -> Callable[[RuleSet], bool]:
    """Permits the rules that differ from these only in what is open, and add nothing odd."""
    allowed, was_odd = may_change(rules, open_options), is_odd(rules)
    return lambda other: allowed.issuperset(changed_options(rules, other)) and (was_odd or not is_odd(other))


class Leeway:
    """What is open in one rule set, as far as the rounds that it explains allow."""

    def __init__(self, cases: Sequence[Case], rules: RuleSet, open_options: Collection[str]) -> None:
        self._fit, self._open = Fit(cases, rules, only_changing(rules, open_options)), open_options

    def rules_for(self, case: Case) -> RuleSet | None:
        fit = self._fit
        near = (rules for rules, topics in self._near if not topics.isdisjoint(case.topics))
        has_balances = any(hand.balance is not None for hand in case.draft.hands)
        for rules in (*near, *filter(None, map(fit.changed, self._suggested_by(case)))):
            # Where no balance is known, a cap would excuse any payout that is too small.
            is_possible = has_balances or rules.cap == fit.rules.cap
            if is_possible and not case.misfit(rules).faults and fit.spoils_nothing(rules):
                return rules
        return None

    @cached_property
    def _near(self) -> list[tuple[RuleSet, frozenset[str]]]:
        """The rules that are one open option away, each with the topics that it touches."""
        fit = self._fit
        changes = [change for option, some in alternatives(fit) if option in self._open for change in some]
        changes += every_value("banker_cap", "cap", "cap_wins") if "cap" in self._open else ()
        return [
            (rules, topics_between(fit.rules, rules)) for rules in filter(None, map(fit.changed, changes))
        ]

    def _suggested_by(self, case: Case) -> Iterator[OptionChange]:
        for hand_type in (*PLAIN_TYPES, *SPECIAL_TYPES):
            if f"type.{hand_type.key}" not in case.topics:
                continue
            if hand_type.is_special:
                yield from special_changes(self._fit, hand_type.key, [case])
            elif f"multipliers.{hand_type.key}" in self._open:
                yield from multipliers(self._fit, hand_type, cases=[case])


def plausible(fit: Fit, usual: RuleSet) -> RuleSet:
    """The fitted rules with a pay table that rises. What the rounds show counts most."""
    pays = fit.rules.multipliers

    def weight(plain: HandType) -> float:
        shown = len(fit.some_cases(f"type.{plain.key}", wrong=0, right=LEAST_SUPPORT))
        # Of two types that are shown as well, the one that pays as usual is believed.
        return shown + (pays[plain] == usual.multipliers[plain]) / len(PLAIN_TYPES)

    return with_rising_pay(fit.rules, usual, weight)


def own_pay_table(cases: Sequence[Case], rules: RuleSet) -> RuleSet | None:
    """A plausible pay table that suits one room better, and that none of its rounds speaks against."""
    before = Fit(cases, rules)
    own = plausible(search(before.fork(), pay_table), rules)
    put_right = sum(bool(case.misfit(rules).faults) and not case.misfit(own).faults for case in cases)
    # Pay tables differ at the top. One round that pays more for a weak hand is far likelier a fault.
    is_usual = own.multipliers[: HandType.NIU_7] == rules.multipliers[: HandType.NIU_7]
    return own if put_right >= (1 if is_usual else LEAST_SUPPORT) and before.spoils_nothing(own) else None
