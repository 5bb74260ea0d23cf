"""How one rule set differs from another, in sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

from rules.engine.hand_types import BY_KEY
from rules.engine.labels import OPTION_LABELS, TYPE_LABELS, kind_label, list_types, value_label
from rules.engine.messages import Message
from rules.engine.options import TYPES_WITH_SETS, differences
from rules.engine.presets import PRESETS
from rules.engine.rule_set import RuleSet


def describe_differences(rules: RuleSet, other: RuleSet) -> list[Message]:
    """A sentence for each rule by which `rules` departs from `other`."""
    ours, theirs = rules.all_options, other.all_options
    sentences: list[Message] = []
    for option, value in differences(ours, theirs).items():
        if option == "specials":
            sentences += _specials(value, theirs[option])
        elif option == "ties":
            sentences += _ties(value, ours[option], theirs[option])
        elif option == "multipliers":
            for key, now in value.items():
                if BY_KEY[key] in rules.ladder:
                    values = {"type": TYPE_LABELS[key], "now": now, "was": theirs[option][key]}
                    sentences.append(Message("%(type)s pays ×%(now)s, not ×%(was)s.", **values))
        elif option == "bet_kinds" and value.keys() == theirs[option].keys():
            sentences += [
                Message("%(kind)s has other multipliers.", kind=kind_label(kind))
                for kind, table in value.items()
                if table != theirs[option][kind]
            ]
        else:
            values = {"option": OPTION_LABELS[option], **_now_and_was(option, value, theirs[option])}
            sentences.append(Message("%(option)s: %(now)s (instead of %(was)s).", **values))
    return sentences


def nearest_preset(rules: RuleSet) -> str:
    """A preset for shared hands is never the nearest to the rules of a seated table, however alike."""
    names = [
        name for name in PRESETS if rules.is_for_shared_hands or not RuleSet.preset(name).is_for_shared_hands
    ]
    return min(names, key=lambda name: len(describe_differences(rules, RuleSet.preset(name))))


def shortest_options(rules: RuleSet) -> dict[str, Any]:
    """The rules as people write them: the nearest preset, and what differs from it."""
    preset = nearest_preset(rules)
    return {"base": preset, **differences(rules.all_options, RuleSet.preset(preset).all_options)}


def _specials(ours: list[str], theirs: list[str]) -> Iterator[Message]:
    for key in ours:
        if key not in theirs:
            yield Message("%(type)s is a special hand.", type=TYPE_LABELS[key])
    for key in theirs:
        if key not in ours:
            yield Message("%(type)s is not a special hand.", type=TYPE_LABELS[key])
    if [key for key in ours if key in theirs] != [key for key in theirs if key in ours]:
        yield Message("The special hands, from the lowest, are: %(types)s.", types=list_types(ours))


def _ties(
    changed: Mapping[str, str], ours: Mapping[str, str], theirs: Mapping[str, str]
) -> Iterator[Message]:
    general = {key: rule for key, rule in ours.items() if key not in TYPES_WITH_SETS}
    if len(set(general.values())) == 1 and len(general.keys() & changed.keys()) > 1:
        yield Message(
            "In a tie, %(now)s, for every type without a set.", now=value_label("ties", ours["niu"])
        )
        changed = {key: rule for key, rule in changed.items() if key not in general}
    for key, rule in changed.items():
        values = {"type": TYPE_LABELS[key], **_now_and_was("ties", rule, theirs[key])}
        yield Message("In a tie at %(type)s, %(now)s (instead of: %(was)s).", **values)


def _now_and_was(option: str, now: object, was: object) -> dict[str, Any]:
    return {"now": value_label(option, now), "was": value_label(option, was)}
