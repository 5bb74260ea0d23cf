"""What a log leaves open: options for which another value does as well, and rounds that hang on them."""

from collections.abc import Iterable, Sequence

from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.changes import alternatives
from rounds.checking.diagnosis.fit import Fit
from rounds.checking.diagnosis.odd import is_far_fetched, with_rising_pay
from rounds.checking.diagnosis.search import EVERYTHING, changed_options, idle_options, search
from rules import RuleSet
from rules.engine.labels import OPTION_LABELS, list_types
from rules.engine.messages import Message
from rules.engine.options import OPEN_KEYS

# Only ties show which cards share a suit, and a short log may have been read with the wrong ones. The best of
# all orders then still gets most of a few ties right, so the right ties must lead the wrong ones by far.
LEAD_THAT_SHOWS_SUITS, COST_OF_A_WRONG_TIE = 8, 4


def shows_suits(fit: Fit) -> bool:
    ties, wrong = len(fit.about("suit_order")), len(fit.wrong_about("suit_order"))
    return ties - COST_OF_A_WRONG_TIE * wrong >= LEAD_THAT_SHOWS_SUITS


def undecided_options(fit: Fit, among: Iterable[str]) -> list[str]:
    return [
        option
        for option in among
        if option in OPEN_KEYS and option not in idle_options(fit.rules)
        if option != "commission_on" or fit.about(option)
        if any(map(fit.leaves_open, alternatives(fit.rules, option)))
    ]


def unsettled(rules: RuleSet, open_options: Sequence[str]) -> list[str]:
    """The open options, and those that have no effect until one of them changes, in the search's order."""
    return [option for option in EVERYTHING if option in open_options or option in idle_options(rules)]


def other_rules(case: Case, peers: Fit, open_options: Sequence[str]) -> RuleSet | None:
    """Rules that put a wrong round right by changing only these options, and spoil none of its peers.

    Peers that have not shown the suits cannot speak against another order of them.
    """
    rules = peers.rules

    def permits(other: RuleSet) -> bool:
        changed = changed_options(rules, other)
        is_unshown = changed == {"suit_order"} and not shows_suits(peers)
        return changed.issubset(open_options) and (is_unshown or peers.spoils_nothing(other))

    fit = search(Fit([case], rules, permits, support=1), unsettled(rules, open_options))
    if fit.wrong:
        return None
    if not is_far_fetched(fit.rules, rules):
        return fit.rules
    # What the round did not show may have to pay more as well.
    rising = with_rising_pay(Fit([case, *peers.cases], fit.rules), rules)
    return None if case.is_wrong(rising) or is_far_fetched(rising, rules) or not permits(rising) else rising


def describe_undecided(options: Sequence[str]) -> list[Message]:
    def types_in(table: str) -> list[str]:
        return [option.partition(".")[2] for option in options if option.startswith(f"{table}.")]

    sentences = []
    if keys := types_in("specials"):
        sentences.append(Message("Whether these are special hands: %(types)s.", types=list_types(keys)))
    if "specials" in options:
        sentences.append(Message("The exact order of the special hands."))
    if keys := types_in("multipliers"):
        sentences.append(Message("What these pay: %(types)s.", types=list_types(keys)))
    if keys := types_in("ties"):
        sentences.append(Message("Who wins a tie at: %(types)s.", types=list_types(keys)))
    settings = [OPTION_LABELS[option] for option in options if option in OPTION_LABELS]
    return sentences + [Message("The setting “%(option)s”.", option=label) for label in settings]
