from typing import Any

from django import template

from rounds.proofs.rejudge import deal_fault
from rounds.records.round import RoundRecord

register = template.Library()


@register.inclusion_tag("rounds/proofs/panel.html", takes_context=True)
def proof_panel(context: template.Context, record: RoundRecord) -> dict[str, Any]:
    """The replay's receipt and, for a round dealt here, its seeds. It reads nothing from the database."""
    return {
        "record": record,
        "source": context["source"],
        "scope": context["scope"],
        "seeds": record.dealt and list(zip(record.hands, record.dealt.client_seeds, strict=False)),
        "fault": deal_fault(record),
    }
