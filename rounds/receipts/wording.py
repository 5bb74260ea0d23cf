"""What a verified receipt shows, in words. The page and the command share it."""

from django.utils.translation import gettext as _

from rounds.core.record import BettorRecord, RoundRecord
from rounds.web.wording import describe_finding
from rules.templatetags.points import points
from rules.wording import box_name


def findings_in(record: RoundRecord) -> list[str]:
    return [describe_finding(finding, record) for finding in record.findings]


def bets_of(bettor: BettorRecord) -> list[str]:
    return [
        _("%(box)s: %(amount)s")
        % {
            "box": box_name(bet.seat, bet.kind),
            "amount": _("unknown") if bet.bet is None else points(bet.bet),
        }
        for bet in bettor.bets
    ]
