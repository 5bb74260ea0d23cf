"""What a check found, in sentences for the game's owner. Everything here is plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from rounds.checking.findings import Findings, Verdict
from rounds.core.schedule import EXPECTABLE
from rounds.verdicts.faults import some_of
from rules import RuleSet
from rules.engine.card_codes import read_card_codes
from rules.engine.differences import describe_differences, nearest_preset
from rules.engine.messages import join_sentences, listing, quote
from rules.engine.named import NamedRules
from rules.wording.rule_sets import commission_rules

COLUMN_LABELS = {
    "": gettext_lazy("Ignore"),
    "round": gettext_lazy("Round"),
    "played_at": gettext_lazy("Time"),
    "table": gettext_lazy("Table"),
    "seat": gettext_lazy("Seat"),
    "player": gettext_lazy("Player"),
    "display_name": gettext_lazy("Display name"),
    "robot": gettext_lazy("Robot"),
    "role": gettext_lazy("Banker or player"),
    "cards": gettext_lazy("Cards"),
    "bet": gettext_lazy("Bet"),
    "base": gettext_lazy("Base that the bet multiplies"),
    "bid": gettext_lazy("Banker's bid"),
    "balance": gettext_lazy("Balance"),
    "claimed_type": gettext_lazy("Claimed hand type"),
    "paid": gettext_lazy("Payout"),
    "tax": gettext_lazy("Commission that the game took"),
    "partial": gettext_lazy("Whether the round is partial"),
    "hands_dealt": gettext_lazy("Hands dealt"),
    "bets": gettext_lazy("A bettor's bets, as JSON"),
    "rules": gettext_lazy("Rules"),
}


RULE_SETS_SHOWN = 20


class DescribedRules(NamedTuple):
    rounds: str
    when: str
    sentences: list[str]


class Unchecked(NamedTuple):
    """Something that could not be checked."""

    reason: str
    # How many rounds it touches, or records where they gave no round.
    count: int  # type: ignore[assignment]
    text: str
    remedy: str


def headline(findings: Findings) -> str:
    return {
        Verdict.FAULTS: _("The log has faults."),
        Verdict.SUSPICIOUS: _("No round is at fault, but the deal is suspicious."),
        Verdict.INCOMPLETE: _("No fault was found, but this is no all-clear."),
        Verdict.CLEAN: _("Nothing was found to be wrong."),
        Verdict.NONE: _("We could not make sense of this log."),
    }[findings.verdict]


def extent(findings: Findings) -> str:
    """How many rounds there are, and how far they were checked."""
    counts = {
        "rounds": f"{findings.rounds:,}",
        "checked": f"{findings.checked:,}",
        "partly": f"{findings.partly_checked:,}",
        "unread": f"{findings.unread.total():,}",
    }
    if findings.checked == findings.rounds:
        first = ngettext(
            "The log has %(rounds)s round, and it was checked in full.",
            "The log has %(rounds)s rounds, and all were checked in full.",
            findings.rounds,
        )
    elif not findings.unread:
        first = _("The log has %(rounds)s rounds: %(checked)s were checked in full, and %(partly)s in part.")
    elif not findings.partly_checked:
        first = _(
            "The log has %(rounds)s rounds: %(checked)s were checked in full, and %(unread)s not at all."
        )
    else:
        first = _(
            "The log has %(rounds)s rounds: %(checked)s were checked in full, %(partly)s in part, and "
            "%(unread)s not at all."
        )
    sentences = [first % counts]
    if count := findings.cancelled:
        cancelled = ngettext(
            "%(count)s more was cancelled, with nothing paid.",
            "%(count)s more were cancelled, with nothing paid.",
            count,
        )
        sentences.append(cancelled % {"count": f"{count:,}"})
    if count := findings.skipped:
        skipped = ngettext(
            "%(count)s record gave no round when read in this way, and was not checked.",
            "%(count)s records gave no round when read in this way, and were not checked.",
            count,
        )
        sentences.append(skipped % {"count": f"{count:,}"})
    return join_sentences(sentences)


def sureness(findings: Findings) -> str:
    if findings.confidence == "sure":
        return _(
            "We are sure of this reading: the log's own values confirm the cards, the banker, the players, "
            "the stakes and the results."
        )
    names = {
        "cards": _("the cards"),
        "banker": _("the banker"),
        "players": _("the players"),
        "stakes": _("the stakes"),
        "results": _("the results"),
    }
    likely = _("This reading is likely, but not sure: it explains %(explained)s of the %(rounds)s rounds.")
    said = [likely % {"explained": f"{findings.explained:,}", "rounds": f"{findings.rounds:,}"}]
    if doubted := [name for part, name in names.items() if part not in findings.confirmed]:
        said.append(_("Nothing in the log confirms %(parts)s.") % {"parts": listing(doubted)})
    return join_sentences([*said, _("Compare the rules and the examples with what you know of the game.")])


def how_to_answer(findings: Findings) -> Iterator[str]:
    """For whoever has a rules file, and no button."""
    if findings.schedule and findings.schedule.unconfirmed:
        yield _(
            "In the file that --save-rules writes, a question about the rules is a section with confirmed = "
            "false. Set that to true if it is your rule, or delete the section if it is a fault."
        )
    for kind in (question.kind for question in findings.questions if question.kind in EXPECTABLE):
        yield _('If that is usual for your game, put expected = ["%(kind)s"] in the rules file.') % {
            "kind": kind
        }


def describe_rule_sets(findings: Findings) -> Iterator[DescribedRules]:
    in_use = findings.rule_sets[:RULE_SETS_SHOWN]
    for at, (rules, when, rounds) in enumerate(in_use):
        count = ngettext("%(count)s round", "%(count)s rounds", rounds) % {"count": f"{rounds:,}"}
        earlier = [each.rule_set for each in in_use[:at]]
        yield DescribedRules(count, _describe_when(when), describe_rules(rules, earlier))


def describe_rules(rules: RuleSet, earlier: Sequence[RuleSet] = ()) -> list[str]:
    """As they depart from the nearest preset or, if that is shorter, from one of the `earlier` sets."""
    preset = NamedRules(name := nearest_preset(rules), 1, RuleSet.preset(name))
    changes = describe_differences(rules, preset.rule_set)
    lead = _("The preset %(name)s, with these changes.") if changes else _("The preset %(name)s.")
    commission = list(commission_rules(rules))[:1] or [_("The house takes no commission.")]
    ways = [[lead % {"name": preset.label}, *map(str, changes), *commission]]
    for number, other in enumerate(earlier, start=1):
        lead = _("As set %(number)s, with these changes.") % {"number": number}
        ways.append([lead, *map(str, describe_differences(rules, other))])
    return min(ways, key=len)


def _describe_when(when: dict[str, Any]) -> str:
    """The rounds that a rule set is for. Empty for the usual one."""
    parts = []
    for name, values in when.items():
        if isinstance(values, datetime):
            parts.append(_("from %(time)s") % {"time": values.isoformat(" ", "minutes")})
        elif name == "has_banker":
            parts.append(_("with a banker") if values else _("without a banker"))
        elif name == "table":
            parts.append(_("at table %(values)s") % {"values": some_of(values)})
        else:
            parts.append(f"{quote(name)} = {some_of(values)}")
    return str(listing(parts))


def unchecked(findings: Findings) -> Iterator[Unchecked]:
    accept = _('If the game will never log it, put expected = ["partly_checked"] in the rules file.')
    counts = Counter[str](findings.extents) + Counter(
        undecided=len(findings.undecided), lacks_times=findings.rounds * findings.lacks_times
    )
    texts = {
        "lacks_stakes": _(
            "Rounds that lack a stake, a bid, a balance or a hand: %(count)s. Their winners were checked, "
            "and their amounts as far as the log allows."
        ),
        "lacks_a_payout": _(
            "Rounds in which someone's payout is missing: %(count)s. The other payouts were checked."
        ),
        "lacks_payouts": _(
            "Rounds that report no payout: %(count)s. Only their cards and types were checked."
        ),
        "undecided": _(
            "Rounds that the log leaves undecided: %(count)s. Each is right or wrong by a rule that too few "
            "rounds show, such as what the only bomb pays."
        ),
        "lacks_times": _("The log has no times, so the order of the file was taken for the order of play."),
    }
    remedies = {
        "lacks_stakes": [*_how_to_give("bet", findings), accept],
        "lacks_a_payout": [_("Have the game log every payout, also one of zero."), accept],
        "lacks_payouts": [*_how_to_give("paid", findings), accept],
        "undecided": [_("Check a longer log, or give the game's true rules.")],
        "lacks_times": [*_how_to_give("played_at", findings), _("Otherwise an import needs --date.")],
    }
    for reason, text in texts.items():
        if count := counts[reason]:
            yield Unchecked(reason, count, text % {"count": f"{count:,}"}, join_sentences(remedies[reason]))
    for code, count in findings.unread.most_common():
        facts = {"count": f"{count:,}", "example": findings.unread_examples[code].detail}
        text = _("Rounds that could not be read: %(count)s, such as this. %(example)s") % facts
        yield Unchecked(
            code, count, text, _("Mend them in the log, or mend how it is read, and check again.")
        )
    if place := findings.skipped_hands:
        text = _("%(place)s: this record was skipped, though it holds hands of this game.")
        remedy = _("It is probably in another layout. Check such records in a file of their own.")
        yield Unchecked("skipped", findings.skipped, text % {"place": place.origin.line(place.line)}, remedy)


def _how_to_give(role: str, findings: Findings) -> Iterator[str]:
    yield _("If a field holds what is missing, name it, as in --column FIELD=%(role)s.") % {"role": role}
    choice = findings.choices.get(role)
    if choice and not choice["chosen"] and (paths := [each["path"] for each in choice["candidates"]]):
        yield _("It may be one of these: %(paths)s.") % {"paths": some_of(paths)}


def reading_notes(findings: Findings) -> Iterator[str]:
    """How the log was read, and what was assumed in doing so."""
    if findings.recognised:
        yield _("Recognised as the layout %(name)s.") % {"name": findings.recognised.name}
    if layout := findings.layout:
        yield _(
            "The layout was worked out from the values. Read so, the results name the right winner in "
            "%(share)s of %(duels)s duels that no house rule can change."
        ) % {"share": f"{layout.agreement:.1%}", "duels": f"{layout.duels:,}"}
        if "player" not in layout.sources:
            unnamed = _("No field names the players, so nobody can be told what they are owed.")
            yield join_sentences([unnamed, *_how_to_give("player", findings)])
    learnt = findings.learnt
    if "card_codes" in learnt:
        yield _(
            "The cards' numbers were worked out from the log: %(example)s. The ranks are certain, but the "
            "suits' names are assumed. No verdict depends on those."
        ) % {"example": read_card_codes(learnt["card_codes"]).example}
    if "type_codes" in learnt:
        yield _("The hand types' codes were worked out from the cards beside them.")
    if isinstance(base := learnt.get("base"), dict):
        yield _("The log has no base stakes, so each table's was worked out from its payouts.")
    elif base:
        yield _("The log has no base stake. Its payouts show that it is %(base)s.") % {"base": base}
    yield from map(str, findings.warnings.messages)
