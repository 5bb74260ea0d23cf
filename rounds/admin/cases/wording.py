"""What each step in a case is called, and the reason that it is offered with.

A correction's reason reaches every player of the round, so these use only the names that the table showed.
"""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from rounds.drafts.values import LONGEST_MESSAGE
from rounds.models import Dispute
from rounds.queries.replay import replay_of
from rounds.records.round import RoundRecord
from rounds.wording import describe_finding
from rules.engine.messages import join_sentences


class Wording(NamedTuple):
    title: StrOrPromise
    about: StrOrPromise
    # Follows the findings in one round's reason, and stands alone for many.
    reason_for_many: StrOrPromise = ""


WORDING = {
    "approve": Wording(_("Approve"), _("Posts the correction exactly as it was proposed.")),
    "decline": Wording(
        _("Decline"), _("Nothing is posted. A dispute that it would have upheld is open again.")
    ),
    "uphold": Wording(_("Uphold"), _("Answers the player with a correction that has already been made.")),
    "reject": Wording(_("Reject"), _("Tells the player that the round stands, and why.")),
    "resettle": Wording(
        _("Resettle"), _("Brings every net to its due."), _("Every net is set to what the rules say.")
    ),
    "top_up": Wording(
        _("Top up"),
        _("Brings the underpaid up to their due at the house's cost, and takes nothing back."),
        _("The house makes up what was underpaid, and takes nothing back."),
    ),
    "adjust": Wording(_("Adjust"), _("Gives or takes the amounts you name. The house takes the remainder.")),
    "void": Wording(
        pgettext_lazy("action", "Void"),
        _("Brings every net to zero. After that, a round can only be withdrawn."),
        _("The round is void: nobody wins or loses anything."),
    ),
    "accept": Wording(
        _("Accept"),
        _("Lets the findings stand and takes the round out of the queue. No net changes."),
        _("The game's result stands."),
    ),
    "withdraw": Wording(
        _("Withdraw"),
        _(
            "For a round recorded by mistake. It leaves lists and reports, stays in the log, and its ref is "
            "free again. This cannot be undone."
        ),
    ),
    "reopen": Wording(_("Reopen"), _("Puts the dispute back in the queue.")),
}


def suggested_reason(action: str, record: RoundRecord, dispute: Dispute | None) -> str:
    if action == "reject" and dispute:
        return _verdict_for(record, dispute)
    if action == "uphold":
        return record.corrections[-1].reason
    if action not in ("resettle", "top_up", "adjust", "void", "accept"):
        return ""
    findings, conclusion = (
        [describe_finding(each) for each in record.findings],
        WORDING[action].reason_for_many,
    )
    while len(reason := join_sentences([*findings, conclusion])) > LONGEST_MESSAGE:
        findings.pop()
    return reason


def _verdict_for(record: RoundRecord, dispute: Dispute) -> str:
    steps, hands = replay_of(record)
    own = next(each for each in hands if each.hand.player_id == dispute.player_id)
    told = [steps[number - 1].text for number in (own.turned_at, own.compared_at) if number]
    return join_sentences([*told, own.how_paid])
