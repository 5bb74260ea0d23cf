"""Findings, statuses, authors and times as people read them, with only the names that the table showed."""

from datetime import datetime

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from rounds.core.record import Finding, RoundRecord, Status
from rounds.models import Source
from rounds.models.corrections import KIND_LABELS
from rounds.models.disputes import Stage
from rounds.models.state import STATUS_LABELS
from rules.templatetags.points import signed_points
from rules.wording import claim_name, type_name

TONES = {
    Stage.OPEN: "warning",
    Stage.AWAITING_APPROVAL: "info",
    Stage.UPHELD: "success",
    Stage.REJECTED: "error",
}


def describe_finding(finding: Finding) -> str:
    hand = finding.hand
    if finding.code == "wrong_type":
        return _("The game called %(player)s's hand “%(claimed)s”, but the rules say %(type)s.") % {
            "player": hand.name,
            "claimed": claim_name(hand.claimed_type),
            "type": type_name(hand.type),
        }
    return _("The game paid %(player)s %(paid)s, but the rules say %(due)s.") % {
        "player": hand.name,
        "paid": signed_points(hand.original),
        "due": signed_points(hand.due),
    }


def status_badge(record: RoundRecord) -> SafeString:
    """The round's status. A round with no reported payout must not look like one that was checked."""
    status = record.status
    badge = format_html('<span class="badge {}">{}</span>', status, STATUS_LABELS[status])
    if not record.unchecked:
        return badge
    unchecked = format_html('<span class="badge warning">{}</span>', _("Payout not reported"))
    return unchecked if status == Status.OK else format_html("{} {}", badge, unchecked)


def stage_badge(state: str) -> SafeString:
    stage = Stage(state)
    return format_html('<span class="badge {}">{}</span>', TONES.get(stage, ""), stage.label)


def kind_label(kind: str) -> str:
    return str(KIND_LABELS[kind])


def outcome_label(outcome: str) -> str:
    return {"win": _("Wins"), "lose": _("Loses"), "push": _("Push")}[outcome]


def author(by: str) -> str:
    """A fact's `by`, in words."""
    kind, _colon, name = by.partition(":")
    words = {"key": _("the key “%(name)s”"), "command": _("the %(name)s command"), "player": _("the player")}
    return words[kind] % {"name": name} if kind in words else name


def local_time(moment: datetime, source: Source) -> SafeString:
    """A time in the source's zone, which shows its offset on hover."""
    local = moment.astimezone(source.zone)
    return format_html(
        '<time datetime="{0}" title="{0}">{1}</time>', local.isoformat(), f"{local:%Y-%m-%d %H:%M:%S}"
    )
