from datetime import datetime

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from rounds.models import Source
from rounds.models.corrections import KIND_LABELS
from rounds.models.state import STATUS_LABELS
from rounds.records.round import RoundRecord, Status

register = template.Library()


@register.simple_tag
def status_badge(record: RoundRecord) -> SafeString:
    """A round whose payouts nobody reported must not look like one that was checked."""
    status = record.status
    badge = format_html('<span class="badge {}">{}</span>', status, STATUS_LABELS[status])
    if not record.unchecked:
        return badge
    unchecked = format_html('<span class="badge warning">{}</span>', _("Payout not reported"))
    return unchecked if status == Status.OK else format_html("{} {}", badge, unchecked)


@register.filter
def kind_label(kind: str) -> str:
    return str(KIND_LABELS[kind])


@register.filter
def author(by: str) -> str:
    """A fact's `by`, in words."""
    kind, _colon, name = by.partition(":")
    words = {"key": _("the key “%(name)s”"), "command": _("the %(name)s command"), "player": _("the player")}
    return words[kind] % {"name": name} if kind in words else name


@register.simple_tag
def local_time(moment: datetime, source: Source) -> SafeString:
    """In the source's zone, with the offset on hover."""
    local = moment.astimezone(source.zone)
    return format_html(
        '<time datetime="{0}" title="{0}">{1}</time>', local.isoformat(), f"{local:%Y-%m-%d %H:%M:%S}"
    )


@register.filter
def outcome_label(outcome: str) -> str:
    return {"win": _("Wins"), "lose": _("Loses"), "push": _("Push")}[outcome]
