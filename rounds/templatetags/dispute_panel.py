from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from rounds.models.disputes import Stage
from rounds.pages.disputes.views import panel_context
from rounds.records.round import RoundRecord

register = template.Library()
TONES = {
    Stage.OPEN: "warning",
    Stage.AWAITING_APPROVAL: "info",
    Stage.UPHELD: "success",
    Stage.REJECTED: "error",
}


@register.inclusion_tag("rounds/disputes/panel.html", takes_context=True)
def dispute_panel(context: template.Context, record: RoundRecord) -> dict[str, Any]:
    scope = context["scope"]
    return {**panel_context(scope, record), "is_staff": scope.is_staff}


@register.simple_tag
def stage_badge(state: str) -> SafeString:
    stage = Stage(state)
    return format_html('<span class="badge {}">{}</span>', TONES.get(stage, ""), stage.label)
