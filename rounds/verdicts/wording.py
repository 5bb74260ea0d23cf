"""What a check found, in sentences for the game's owner. Everything here is plain text."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from rounds.checking.causes import Cause, Trait
from rounds.checking.fairness.oddities import oddities
from rounds.checking.fairness.verdict import LEAST_ROUNDS, Verdict
from rounds.checking.findings import CauseTotal, Findings
from rounds.core.record import HandRecord, RoundRecord, SeatRecord
from rounds.web.wording import describe_finding, name_of
from rules.engine.card_codes import read_card_codes
from rules.engine.messages import join_sentences, listing, quote
from rules.templatetags.points import points
from rules.wording import explain_amount, explain_bet, explain_duel, explain_payoff

BETTORS_SHOWN = 5
BETS_SHOWN = 8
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


class ExampleSeat(NamedTuple):
    seat: SeatRecord
    name: str
    # How the rules arrive at its due, and then where the game departed from that.
    arithmetic: str
    findings: str


def verdict(findings: Findings) -> list[str]:
    """Three parts: what was checked, what is wrong, and whether the deal looks fair."""
    counts = {
        "rounds": f"{findings.rounds:,}",
        "checked": f"{findings.checked:,}",
        "partly": f"{findings.partly_checked:,}",
    }
    if findings.checked == findings.rounds:
        extent = (
            ngettext(
                "The log has %(rounds)s round, and it was checked in full.",
                "The log has %(rounds)s rounds, and all were checked in full.",
                findings.rounds,
            )
            % counts
        )
    elif not findings.partly_checked:
        extent = (
            _(
                "The log has %(rounds)s rounds: %(checked)s were checked in full, and the rest could not be "
                "read."
            )
            % counts
        )
    else:
        extent = (
            _(
                "The log has %(rounds)s rounds: %(checked)s were checked in full, and %(partly)s in part, "
                "because the log leaves something out."
            )
            % counts
        )
    if findings.skipped:
        skipped = ngettext(
            "%(count)s record gave no round when read in this way, and was not checked.",
            "%(count)s records gave no round when read in this way, and were not checked.",
            findings.skipped,
        )
        extent = join_sentences([extent, skipped % {"count": f"{findings.skipped:,}"}])
    return [extent, _outcome(findings), deal_verdict(findings)]


def _outcome(findings: Findings) -> str:
    faults, read = len(findings.faults), findings.checked + findings.partly_checked
    if not faults:
        return _("No round was found to be misjudged or mispaid.")
    under = sum(fault.underpaid for fault in findings.faults)
    over = sum(fault.overpaid for fault in findings.faults)
    if under and over:
        sentence = ngettext(
            "%(count)s round (%(share)s) is wrong: some players got %(under)s points too little, and "
            "others %(over)s too much.",
            "%(count)s rounds (%(share)s) are wrong: some players got %(under)s points too little, and "
            "others %(over)s too much.",
            faults,
        )
    elif under:
        sentence = ngettext(
            "%(count)s round (%(share)s) is wrong: players got %(under)s points too little.",
            "%(count)s rounds (%(share)s) are wrong: players got %(under)s points too little.",
            faults,
        )
    elif over:
        sentence = ngettext(
            "%(count)s round (%(share)s) is wrong: players got %(over)s points too much.",
            "%(count)s rounds (%(share)s) are wrong: players got %(over)s points too much.",
            faults,
        )
    else:
        sentence = ngettext(
            "%(count)s round (%(share)s) is wrong, but no points are known to be owed.",
            "%(count)s rounds (%(share)s) are wrong, but no points are known to be owed.",
            faults,
        )
    share = f"{faults / read:.1%}" if faults >= read / 1000 else "< 0.1%"
    return sentence % {"count": f"{faults:,}", "share": share, "under": points(under), "over": points(over)}


def deal_verdict(findings: Findings) -> str:
    assessed = findings.fairness.verdict if findings.fairness else Verdict.TOO_FEW_ROUNDS
    return {
        Verdict.CONSISTENT: _("The deal looks fair."),
        Verdict.SUSPICIOUS: _("The deal does not look like a fair shuffle."),
        Verdict.TOO_FEW_ROUNDS: _("It takes %(count)s rounds to say whether the deal is fair.")
        % {"count": LEAST_ROUNDS},
    }[assessed]


def deal_oddities(findings: Findings) -> list[str]:
    return [str(oddity.sentence) for oddity in oddities(findings.fairness)] if findings.fairness else []


def cause_label(cause: Cause) -> str:
    return {
        Cause.IMPOSSIBLE: _("Impossible deal"),
        Cause.TYPE: _("Wrong hand type"),
        Cause.TIE: _("Tie decided wrongly"),
        Cause.WINNER: _("Wrong winner"),
        Cause.CAP: _("Short balance"),
        Cause.MULTIPLIER: _("Wrong multiplier"),
        Cause.COMMISSION: _("Wrong commission"),
        Cause.AMOUNT: _("Wrong amount"),
    }[cause]


def cause_sentence(total: CauseTotal) -> str:
    what = {
        Cause.IMPOSSIBLE: _("one card was dealt twice"),
        Cause.TYPE: _("the game took a hand for another type than its cards make"),
        Cause.TIE: _("two hands were of one type, and the game did not settle the tie as it does elsewhere"),
        Cause.WINNER: _("a hand was paid as if it had won though it lost, or the other way round"),
        Cause.MULTIPLIER: _("the right hand won, but was paid at another multiplier than its own"),
        Cause.COMMISSION: _("the commission was not what the game takes elsewhere"),
        Cause.AMOUNT: _("the right hand won, but the amount does not follow from the stakes"),
    }.get(total.cause) or _cap_clause(total.traits)
    count = len(total.rounds)
    return ngettext("%(count)s round: %(what)s.", "%(count)s rounds: %(what)s.", count) % {
        "count": f"{count:,}",
        "what": what,
    }


def _cap_clause(traits: set[Trait]) -> str:
    if Trait.SHORT_BANKER not in traits:
        return _("someone's balance ran short, and the payments were not cut as they are elsewhere")
    if traits >= {Trait.SEVERAL_WINNERS, Trait.BANKER_GAINED}:
        return _("the banker was short, had several winners, and kept points that were theirs")
    if Trait.BANKER_GAINED in traits:
        return _("the banker was short, and kept points that were the winners'")
    if Trait.BANKER_LOST in traits:
        return _("the banker was short, and was made to pay more than the rules allow")
    return _("the banker was short, and the winners' shares were not cut as they are elsewhere")


def worked_example(record: RoundRecord) -> list[ExampleSeat]:
    """Every hand, and of a crowd of bettors only some who were mispaid."""
    rules, settlement = record.rules.rule_set, record.explained()
    centre = record.hands[settlement.centre]
    bets = record.explained_bets() if record.shared else None
    steps: list[tuple[SeatRecord, list[str]]] = []
    for hand, result in zip(record.hands, settlement.hands, strict=True):
        duel = [explain_duel(result.duel, rules, name_of(centre), name_of(hand))] if result.duel else []
        if bets is None:
            duel.append(explain_amount(result, bet=hand.bet, bid=record.bid, rules=rules))
        elif hand.banker:
            duel.append(explain_payoff(bets.banker, rules))
        steps.append((hand, duel))
    if bets:
        mispaid = [pair for pair in zip(record.bettors, bets.bettors, strict=True) if pair[0].has_finding]
        for bettor, payoff in mispaid[:BETTORS_SHOWN]:
            each_bet = [explain_bet(bet, bets.hands, rules) for bet in bettor.bets[:BETS_SHOWN]]
            steps.append((bettor, [*each_bet, explain_payoff(payoff, rules)]))
    return [
        ExampleSeat(
            seat,
            name_of(seat),
            join_sentences(sentences),
            join_sentences(
                describe_finding(finding, record) for finding in record.findings if finding.hand is seat
            ),
        )
        for seat, sentences in sorted(
            steps, key=lambda step: not (isinstance(step[0], HandRecord) and step[0].banker)
        )
    ]


def sureness(findings: Findings) -> str:
    explained = findings.checked + findings.partly_checked - len(findings.faults) - len(findings.undecided)
    counts = {"explained": f"{explained:,}", "rounds": f"{findings.rounds:,}"}
    if findings.confidence == "sure":
        return (
            _(
                "We are sure of this reading: with these rules, it explains %(explained)s of the %(rounds)s "
                "rounds."
            )
            % counts
        )
    return (
        _(
            "This reading is likely, but not sure: it explains %(explained)s of the %(rounds)s rounds, "
            "which leaves room for doubt. Compare the rules and the examples with what you know of the game."
        )
        % counts
    )


def reading_notes(findings: Findings) -> Iterator[str]:
    """How the log was read, and what was assumed in doing so."""
    if findings.recognised:
        yield _("Recognised as the layout %(name)s.") % {"name": findings.recognised}
    if layout := findings.layout:
        yield _(
            "The layout was worked out from the values. Read so, the results name the right winner in "
            "%(share)s of %(duels)s duels that no house rule can change."
        ) % {"share": f"{layout.agreement:.1%}", "duels": f"{layout.duels:,}"}
        if "played_at" not in layout.sources:
            yield _("No field holds a time, so the profile dates every round 1 January 2000.")
        if "player" not in layout.sources:
            yield _("No field names the players, so nobody can be told what they are owed.")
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
    yield from map(str, findings.remarks)


def limits(findings: Findings) -> Iterator[str]:
    """What could not be checked."""
    if count := findings.partly_checked - findings.unpaid:
        yield _(
            "Rounds that lack a stake, a bid, a balance or a hand: %(count)s. Their winners were checked, "
            "and their amounts as far as the log allows."
        ) % {"count": f"{count:,}"}
    if findings.unpaid:
        yield _("Rounds that report no payout: %(count)s. Only their cards and types were checked.") % {
            "count": f"{findings.unpaid:,}"
        }
    for code, count in findings.unread.most_common():
        example = findings.unread_examples[code].detail
        yield _("Rounds that could not be read: %(count)s, such as this. %(example)s") % {
            "count": f"{count:,}",
            "example": example,
        }
    if findings.odd_tables:
        yield _(
            "So many rounds are off at these tables that they probably play by other rules: %(tables)s. "
            "Their rounds are undecided. Check them in a file of their own."
        ) % {"tables": listing(map(quote, findings.odd_tables[:20]))}
    if findings.diagnosis:
        yield _(
            "The rules were learnt from the log itself, so a mistake that the game makes every time looks "
            "like a rule."
        )
    yield _(
        "Rounds that the game never logged, and cards that were rigged before they were logged, leave no "
        "trace here."
    )
