"""A log's faults in sentences: how many, what they have in common, whom they favour, and their causes."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from rounds.checking import patterns
from rounds.checking.faults import Cause, CauseTotal, Trait
from rounds.checking.findings import Findings
from rounds.core.record import RoundRecord, SeatRecord
from rounds.history.replay import replay_of
from rounds.web.wording import describe_finding, name_of
from rules.engine.messages import join_sentences, listing, quote
from rules.templatetags.points import points
from rules.wording import type_name

BETTORS_SHOWN, BETS_SHOWN, VALUES_SHOWN = 5, 8, 10


def outcome(findings: Findings) -> str:
    faults, read = len(findings.faults), findings.extents.total()
    if not faults:
        return _("No round was found to be misjudged or mispaid.")
    under = sum(fault.underpaid for fault in findings.faults)
    over = sum(fault.overpaid for fault in findings.faults)
    what = {
        (True, True): _("some players got %(under)s points too little, and others %(over)s too much"),
        (True, False): _("players got %(under)s points too little"),
        (False, True): _("players got %(over)s points too much"),
        (False, False): _("no points are known to be owed"),
    }[under > 0, over > 0] % {"under": points(under), "over": points(over)}
    share = f"{faults / read:.1%}" if faults >= read / 1000 else "< 0.1%"
    return ngettext(
        "%(count)s round (%(share)s) is wrong: %(what)s.",
        "%(count)s rounds (%(share)s) are wrong: %(what)s.",
        faults,
    ) % {"count": f"{faults:,}", "share": share, "what": what}


def in_common(findings: Findings) -> Iterator[str]:
    """What the faults share, and then whom they favour."""
    for pattern in findings.patterns:
        facts = {"count": f"{pattern.faults:,}", "what": _what_they_share(pattern, findings)}
        facts["share"] = f"{pattern.share:.0%}" if pattern.share >= 0.01 else "< 1%"
        if pattern.faults == len(findings.faults):
            yield _("All %(count)s %(what)s, which is true of only %(share)s of the log.") % facts
        else:
            yield _("%(count)s of them %(what)s, which is true of only %(share)s of the log.") % facts
    sides = {
        patterns.ROBOTS: _("the robots"),
        patterns.HUMANS: _("the human players"),
        patterns.BANKER: _("the banker"),
        patterns.HOUSE: _("the house"),
    }
    for favour in findings.favours[:VALUES_SHOWN]:
        yield _(
            "The faults favour %(whom)s, with a gain in %(gains)s rounds and a loss in %(losses)s: "
            "%(points)s points in all."
        ) % {
            "whom": quote(favour.party) if favour.is_player else sides[favour.party],
            "gains": f"{favour.gains:,}",
            "losses": f"{favour.losses:,}",
            "points": points(favour.points),
        }


def _what_they_share(pattern: patterns.Pattern, findings: Findings) -> str:
    match pattern.kind:
        case "time":
            first, last = (logged_time(time, findings) for time in pattern.values)
            return _("were played from %(first)s to %(last)s") % {"first": first, "last": last}
        case "type":
            return _("have a hand of %(type)s") % {"type": type_name(pattern.values[0])}
        case "at_least":
            return _("have a hand of %(type)s or better") % {"type": type_name(pattern.values[0])}
    clause = _("are at table %(values)s") if pattern.field == "table" else _("have %(field)s = %(values)s")
    return clause % {"field": quote(pattern.field), "values": some_of(pattern.values)}


def some_of(values: list[str]) -> str:
    more = len(values) - VALUES_SHOWN
    return str(listing([*map(quote, values[:VALUES_SHOWN]), *([f"… (+{more:,})"] if more > 0 else [])]))


def logged_time(time: datetime, findings: Findings) -> str:
    """Without an offset where the log's zone is not known, and so just as the log has it."""
    local = time.astimezone(findings.zone or UTC)
    return (local if findings.zone else local.replace(tzinfo=None)).isoformat(" ")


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
        Cause.WINNER: _("a winning hand was not paid its win, or a losing hand was not charged its loss"),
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


class ExampleSeat(NamedTuple):
    seat: SeatRecord
    name: str
    # How the rules arrive at its due, and then where the game departed from that.
    arithmetic: str
    findings: str


def worked_example(record: RoundRecord) -> list[ExampleSeat]:
    """Every hand, and of a crowd of bettors only some who were mispaid."""
    replay = replay_of(record)
    # Both the step that compares a hand and the sum that pays it are told, but not how its type came about.
    told: list[tuple[SeatRecord, list[str]]] = [
        (replayed.hand, replay.story_of_seat(replayed.hand.seat)[1:])
        for replayed in sorted(replay.hands, key=lambda replayed: not replayed.hand.banker)
    ]
    mispaid = [replayed for replayed in replay.bettors if replayed.bettor.has_finding]
    told += [(one.bettor, [*one.bets[:BETS_SHOWN], one.how_paid]) for one in mispaid[:BETTORS_SHOWN]]
    return [
        ExampleSeat(
            seat,
            name_of(seat),
            join_sentences(sentences),
            join_sentences(describe_finding(finding) for finding in record.findings if finding.hand is seat),
        )
        for seat, sentences in told
    ]
