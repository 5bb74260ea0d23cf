"""What a verified receipt shows, in words. The page and the command share it."""

from django.utils.translation import gettext as _

from rounds.core.record import BettorRecord, RoundRecord, SeatRecord
from rounds.web.wording import describe_finding, known_net
from rules.templatetags.points import points
from rules.wording import box_name


def findings_in(record: RoundRecord) -> list[str]:
    return [describe_finding(finding) for finding in record.findings]


def proven_net(seat: SeatRecord, record: RoundRecord) -> int | None:
    """None where it is unknown, as a shared round's banker's is in someone else's receipt."""
    if record.boxes and seat.banker and not any(seat.seat in made.entries for made in record.corrections):
        return None
    return known_net(seat)


def bets_of(bettor: BettorRecord) -> list[str]:
    return [
        _("%(box)s: %(amount)s")
        % {
            "box": box_name(bet.seat, bet.kind),
            "amount": _("unknown") if bet.bet is None else points(bet.bet),
        }
        for bet in bettor.bets
    ]
