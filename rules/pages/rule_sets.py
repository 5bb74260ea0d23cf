"""The list of rule sets, and the page that teaches one. Odds are only ever read here, never counted."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import Any

import tomli_w
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from rules.engine.cards import JOKER_RANK, JOKERS
from rules.engine.classify import Classification, classify
from rules.engine.differences import describe_differences, nearest_preset
from rules.engine.hand_types import HandType
from rules.engine.labels import PRESET_LABELS, kind_label
from rules.engine.named import NamedRules
from rules.engine.odds import Odds
from rules.engine.rule_set import CLASSIC, RuleSet
from rules.engine.type_table import rank_patterns
from rules.pages.calculator import rules_value
from rules.queries import find_version, house_rules, known_odds, presets, versions_of
from rules.wording import define_type, explain_hand
from rules.wording.rule_sets import card_notes, duel_figures, payout_rules, percent, tie_notes, tie_rules

SUMMARIES = {
    "classic": gettext_lazy(
        "The default. Equal niu goes to the banker. The pay table is a common one that we chose."
    ),
    "club": gettext_lazy("The top card breaks ties, so the banker has no edge. Niu 9 and niu-niu pay more."),
    "crazy": gettext_lazy("Niu 7 pays seven times, niu-niu ten. Straights, flushes and full houses count."),
    "casino": gettext_lazy(
        "Gold niu is the only special hand, and the house takes 5 percent of a player's win."
    ),
    "casino_equal": gettext_lazy("The casino rules, with every hand paying even."),
    "showdown": gettext_lazy("The club rules without a banker: the best hand collects from everyone."),
    "wild_jokers": gettext_lazy("The club rules with two jokers, which stand for whichever card is best."),
    "hundred_players": gettext_lazy(
        "Any number of bettors back a few shared hands. The house takes 5 percent of their winning bets."
    ),
    "bull_bull": gettext_lazy(
        "A live casino's table, where an equal bet always pays even and a double bet pays more."
    ),
}
# It is in every deck and fits no special, so every rule set calls it a niu.
FIRST_LESSON = "10S 8H 2C 4D 3S"


@require_safe
def rule_sets(request: HttpRequest) -> HttpResponse:
    ours, standard = house_rules(), presets()
    odds = known_odds(named.rule_set for named in ours + standard)
    context = {
        "house_rules": [_summary(named, odds.get(named.rule_set)) for named in ours],
        "presets": [_summary(named, odds.get(named.rule_set)) for named in standard],
        **_lesson(CLASSIC),
    }
    return render(request, "rules/list.html", context)


@require_safe
def rule_set(request: HttpRequest, name: str) -> HttpResponse:
    named = find_version(name, request.GET.get("version", ""))
    if named is None:
        raise Http404
    rules = named.rule_set
    odds = known_odds([rules]).get(rules)
    context = {
        **_summary(named, odds),
        "rules": rules,
        "versions": list(versions_of(name).values_list("version", flat=True)),
        "calculator_rules": rules_value(named),
        "odds": odds,
        "figures": duel_figures(odds) if odds and rules.has_banker else [],
        "ladder": list(_ladder(rules, odds)),
        "card_notes": list(card_notes(rules)),
        "tie_rules": tie_rules(rules),
        "tie_notes": list(tie_notes(rules)),
        "payout_rules": list(payout_rules(rules)),
        "toml": tomli_w.dumps(rules.options or {"base": "classic"}),
        **_lesson(rules),
    }
    return render(request, "rules/rule_set.html", context)


def _summary(named: NamedRules, odds: Odds | None) -> dict[str, Any]:
    rules = named.rule_set
    return {
        "named": named,
        "summary": SUMMARIES[named.name] if named.is_preset else None,
        **comparison(named),
        "edge": percent(odds.banker_edge) if odds and rules.has_banker else None,
        "best": rules.ladder[-1],
        "best_pays": rules.multipliers[rules.ladder[-1]],
    }


def comparison(named: NamedRules) -> dict[str, Any]:
    """The preset that these rules are told from, and a sentence for each difference."""
    base = "classic" if named.is_preset else nearest_preset(named.rule_set)
    differences = describe_differences(named.rule_set, RuleSet.preset(base))
    return {"base": PRESET_LABELS[base], "differences": differences}


def _lesson(rules: RuleSet) -> dict[str, Any]:
    lesson = classify(FIRST_LESSON, rules)
    return {"lesson": lesson, "lesson_text": explain_hand(lesson, rules)}


def _ladder(rules: RuleSet, odds: Odds | None) -> Iterator[dict[str, Any]]:
    examples = example_hands(rules)
    for hand_type in reversed(rules.ladder):
        chance = odds.chance(hand_type) if odds else 0
        yield {
            "type": hand_type,
            "definition": define_type(hand_type, rules),
            "example": examples.get(hand_type),
            "multiplier": rules.multipliers[hand_type],
            "kinds": [(kind_label(kind), table[hand_type]) for kind, table in rules.bet_kinds.items()],
            "chance": percent(chance) if odds else "",
            "rarity": _("1 in %(number)s") % {"number": f"{1 / chance:,.0f}"} if chance else "",
        }


@lru_cache(maxsize=64)
def example_hands(rules: RuleSet) -> dict[HandType, Classification]:
    """A type that cannot occur is missing: gold in 40 cards, or a special that a higher one covers."""
    examples: dict[HandType, Classification] = {}
    patterns = list(rank_patterns(rules.deck_size))
    Random(8).shuffle(patterns)
    # Those with the fewest jokers and pairs come first, because they distract least.
    patterns.sort(key=lambda ranks: (ranks.count(JOKER_RANK), -len(set(ranks))))
    for turn, ranks in enumerate(patterns):
        plain = [rank for rank in ranks if rank != JOKER_RANK]
        # In mixed suits and then, where no rank comes twice, in one.
        for suit_step in (1, 0) if len(set(plain)) == len(plain) else (1,):
            cards = [(rank - 1) * 4 + (turn + place * suit_step) % 4 for place, rank in enumerate(plain)]
            example = classify([*cards, *JOKERS[: len(ranks) - len(plain)]], rules)
            examples.setdefault(example.type, example)
        if len(examples) == len(rules.ladder):
            break
    return examples
