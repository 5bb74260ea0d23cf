"""A round as evidence: how far a rule set is from explaining what the game said of it."""

from functools import lru_cache, reduce
from operator import itemgetter
from typing import NamedTuple

from rounds.checking.diagnosis.affected import aspects_of, topics_of
from rounds.core.draft import Draft
from rounds.core.engines import settle_under
from rounds.core.schedule import Section, Setting
from rules import RulesError, RuleSet, Settlement
from rules.engine.claims import claim_fits
from rules.engine.payouts import Payoff

# A round's fault counts as this many wrong details.
FAULT_WEIGHT = 20
# A wrong type and a wrong winner count as this many. So they are learnt first, while amounts are still wrong.
TYPE_WEIGHT, WINNER_WEIGHT = 12, 5

Layer = tuple[Section, ...]


class Misfit(NamedTuple):
    # From 0 to 2: one if any type is wrong, and one if any payout is.
    faults: int
    # The faults with the wrong types, amounts and winners. It shows progress while a round is still wrong.
    cost: int


_REFUSED = Misfit(2, 10 * FAULT_WEIGHT)


class Case:
    """Its `layer` holds the sections that apply to this round, on top of whatever rules are tried on it."""

    __slots__ = ("_aspects", "_misfits", "draft", "layer", "setting", "topics")

    def __init__(self, draft: Draft, layer: Layer = ()) -> None:
        self.draft, self.layer, self.setting = draft, layer, Setting.of(draft)
        self.topics = frozenset(topics_of(draft))
        self._aspects = itemgetter(*self.topics)
        self._misfits: dict[object, Misfit] = {}

    def under(self, layer: Layer) -> "Case":
        """The same round with another layer. The two share all that was worked out."""
        other = Case.__new__(Case)
        other.draft, other.layer, other.setting = self.draft, layer, self.setting
        other.topics, other._aspects, other._misfits = self.topics, self._aspects, self._misfits
        return other

    def is_wrong(self, rules: RuleSet) -> bool:
        return self.misfit(rules).faults > 0

    def layered(self, rules: RuleSet) -> RuleSet:
        return layered(rules, self.layer) if self.layer else rules

    def settled(self, rules: RuleSet) -> Settlement | None:
        """None where these rules would refuse the round."""
        try:
            rules = self.layered(rules)
            return settle_under(rules, self.draft) if rules.has_banker == self.setting.has_banker else None
        except (RulesError, KeyError):  # The second is for a kind of bet that they lack.
            return None

    def misfit(self, rules: RuleSet) -> Misfit:
        try:
            key = self._aspects(aspects_of(self.layered(rules)))
        except RulesError:
            return _REFUSED
        if (misfit := self._misfits.get(key)) is None:
            misfit = self._misfits[key] = self._measure(rules)
        return misfit

    def _measure(self, rules: RuleSet) -> Misfit:
        if (settlement := self.settled(rules)) is None:
            return _REFUSED
        rules, types, amounts, winners = self.layered(rules), 0, 0, 0
        for hand, result in zip(self.draft.hands, settlement.hands, strict=True):
            types += bool(hand.claimed_type) and not claim_fits(hand.claimed_type, result.type)
        for seat, payoff in zip(self.draft.seats, settlement.seats, strict=True):
            if _is_mispaid(seat.paid, seat.tax, payoff, rules):
                amounts += 1
                # Only one bet shows who won, and not a payout of zero, to which a cap can cut any amount.
                if (paid := seat.paid) and len(payoff.bets) == 1:
                    bounds = payoff.bounds
                    winners += bounds.rules_out_sign_of(paid) if bounds else paid * payoff.full <= 0
        faults = bool(types) + bool(amounts)
        return Misfit(faults, FAULT_WEIGHT * faults + TYPE_WEIGHT * types + WINNER_WEIGHT * winners + amounts)


def _is_mispaid(paid: int | None, tax: int | None, payoff: Payoff, rules: RuleSet) -> bool:
    # The search asks this very often, so the commonest cases skip the full check.
    if not payoff.bounds:
        if paid == payoff.due and tax in (None, payoff.commission):
            return False
        if tax is None and not rules.tolerance:
            return paid is not None
    return bool(payoff.check(paid, tax, rules).findings)


@lru_cache(maxsize=4096)
def layered(rules: RuleSet, layer: Layer) -> RuleSet:
    return reduce(RuleSet.changed, (section.change for section in layer), rules)
