"""Findings, statuses, authors and times as people read them, with only the names that the table showed."""

from collections.abc import Callable, Iterator
from datetime import datetime
from unicodedata import east_asian_width

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.core.record import BettorRecord, Finding, HandRecord, RoundRecord, SeatRecord, Status
from rounds.core.seats import Stake
from rounds.core.settlements import SettlementRecord
from rounds.models import Source
from rounds.models.corrections import KIND_LABELS
from rounds.models.disputes import Stage
from rounds.models.state import STATUS_LABELS
from rules.engine.payouts import WRONG_TAX, WRONG_WINNER
from rules.templatetags.points import gain, points, signed_points
from rules.wording import box_name, claim_name, describe_range, type_name

# As wide as twelve Chinese characters.
WIDEST_NAME = 24

Namer = Callable[[Stake], str]

TONES = {
    Stage.OPEN: "warning",
    Stage.AWAITING_APPROVAL: "info",
    Stage.UPHELD: "success",
    Stage.REJECTED: "error",
}


def name_of(stake: Stake) -> str:
    """What to call someone in a round. A hand that has no player goes by its place."""
    if stake.name:
        return stake.name
    if stake.house:
        return _("House")
    return _("Seat %(seat)s") % {"seat": stake.seat}


def full_name(stake: Stake) -> str:
    """The id that staff search by, with the nickname that reasons and callers use."""
    if stake.player and stake.display_name not in ("", stake.player):
        return f"{stake.player} ({stake.display_name})"
    return stake.player or name_of(stake)


def short_name_of(stake: Stake) -> str:
    """As `name_of`, for a sentence on a small screen. The end is kept, since ids tend to differ there."""
    name = name_of(stake)
    width = sum(2 if east_asian_width(letter) in "WF" else 1 for letter in name)
    if width <= WIDEST_NAME:
        return name
    part = len(name) * WIDEST_NAME // width // 3
    return f"{name[:part]}…{name[-part:]}"


def due_in_words(stake: Stake) -> str:
    """The due, such as “+20”, or the range that the log leaves for it, such as “0 or more”."""
    return describe_range(stake.due_range)


def due_of(stake: Stake) -> SafeString:
    return _unknown(due_in_words(stake)) if stake.due is None else gain(stake.due)


def net_of(stake: Stake) -> SafeString:
    return _unknown(_("unknown")) if known_net(stake) is None else gain(stake.net)


def known_net(stake: Stake) -> int | None:
    """None where nobody holds the hand, or nothing gives a result: a zero would read as a push."""
    return None if not stake.is_stake or (stake.result_unknown and not stake.net) else stake.net


def proven_net(seat: SeatRecord, record: RoundRecord) -> int | None:
    """None where it is unknown, as a shared round's banker's is in someone else's receipt."""
    if record.boxes and seat.banker and not any(seat.seat in made.entries for made in record.corrections):
        return None
    return known_net(seat)


def bets_of(bettor: BettorRecord) -> Iterator[str]:
    for bet in bettor.bets:
        amount = _("unknown") if bet.bet is None else points(bet.bet)
        yield _("%(box)s: %(amount)s") % {"box": box_name(bet.seat, bet.kind), "amount": amount}


def known_house(settlement: SettlementRecord, record: RoundRecord) -> int | None:
    """What the house gains by a settlement. None where some of the entries are unknown or hidden."""
    if record.bettors_hidden or (settlement.id is None and record.has_unknown_result):
        return None
    return settlement.house


def _unknown(words: str) -> SafeString:
    return format_html('<span class="unknown">{}</span>', words)


def describe_finding(finding: Finding, name: Namer = name_of) -> str:
    hand = finding.hand
    values = {"player": name(hand), "paid": signed_points(hand.original)}
    if finding.code == "wrong_type" and isinstance(hand, HandRecord):
        values |= {"claimed": claim_name(hand.claimed_type), "type": type_name(hand.type)}
        return _("The game called %(player)s's hand “%(claimed)s”, but the rules say %(type)s.") % values
    if finding.code == WRONG_TAX:
        values["tax"] = points(hand.tax or 0)
        return _("The game took %(tax)s from %(player)s as tax, which the rules do not give.") % values
    if finding.code == WRONG_WINNER and hand.original > 0:
        return _("The game paid %(player)s %(paid)s, but by the rules they won nothing.") % values
    if finding.code == WRONG_WINNER:
        return _("The game paid %(player)s %(paid)s, but by the rules they lost nothing.") % values
    values["due"] = due_in_words(hand)
    return _("The game paid %(player)s %(paid)s, but the rules say %(due)s.") % values


def findings_in(record: RoundRecord, name: Namer = name_of) -> list[str]:
    return [describe_finding(finding, name) for finding in record.findings]


def link(url: str, text: object) -> SafeString:
    return format_html('<a href="{}"><bdi>{}</bdi></a>', url, text)


def badge(label: object, tone: str = "") -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone, label)


def status_badge(record: RoundRecord) -> SafeString:
    """The round's status. A round with no reported payout must not look like one that was checked."""
    status = badge(STATUS_LABELS[record.status], record.status)
    if not record.unchecked:
        return status
    unchecked = badge(_("Payout not reported"), "warning")
    return unchecked if record.status is Status.OK else format_html("{} {}", status, unchecked)


def stage_badge(state: str) -> SafeString:
    return badge(Stage(state).label, TONES.get(Stage(state), ""))


def kind_label(kind: str) -> str:
    return str(KIND_LABELS[kind])


def outcome_label(outcome: str) -> str:
    return {"win": _("Wins"), "lose": _("Loses"), "push": _("Push"), "": ""}[outcome]


def author(by: str) -> str:
    """A fact's `by`, in words."""
    kind, _colon, name = by.partition(":")
    words = {"key": _("the key “%(name)s”"), "command": _("the %(name)s command"), "player": _("the player")}
    return words[kind] % {"name": name} if kind in words else name


def author_for(by: str, actor: Actor) -> str:
    """As `author`, but only staff get the names of keys and commands, which mean nothing to a player."""
    plainly = {} if actor.is_staff else {"key": _("the game"), "command": _("the room's staff")}
    return plainly.get(by.partition(":")[0]) or author(by)


def local_time(moment: datetime, source: Source) -> SafeString:
    """A time in the source's zone, which shows its offset on hover."""
    local = moment.astimezone(source.zone)
    return format_html(
        '<time datetime="{0}" title="{0}">{1}</time>', local.isoformat(), f"{local:%Y-%m-%d %H:%M:%S}"
    )
