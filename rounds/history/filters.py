"""Which rounds a list or an export holds. Pages, the API and commands all read their filters here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.ledger.sql import LARGEST_ID
from rounds.models.disputes import Stage
from rounds.models.state import STATUS_LABELS
from rounds.web.fields import MomentField, TextField
from rules import HandType
from rules.api.parameters import check_parameters
from rules.engine.hand_types import BY_KEY

# All but the last are columns of `Discrepancy`.
FINDING_LABELS = {
    "wrong_type": _("Wrong type"),
    "wrong_payout": _("Wrong payout"),
    "underpaid": _("Underpaid"),
    "overpaid": _("Overpaid"),
    "still_owed": _("Still owed"),
    "still_overpaid": _("Still overpaid"),
    "off_due": _("Net differs from due"),
}
ROLES = ("banker", "player")
_MOMENT = "An ISO time, or a date for that day's start in the source's zone."


@dataclass(frozen=True)
class RoundFilter:
    player: str = ""
    table: str = ""
    ref: str = ""
    # Withdrawn rounds are listed only when asked for.
    status: str = ""
    type: HandType | None = None
    # Inclusive and exclusive. A date, or a time without an offset, is in each source's own zone.
    since: date | None = None
    until: date | None = None
    import_id: int | None = None
    # Reports link to the history by these two. With a player, both are about that player's hand.
    finding: str = ""
    role: str = ""
    # The state of a dispute that the asker may see.
    dispute: str = ""


def instant(moment: date, zone: tzinfo) -> datetime:
    local = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return (local if local.tzinfo else local.replace(tzinfo=zone)).astimezone(UTC)


class RoundFilterForm(forms.Form):
    player = TextField(label=_("Player"), required=False)
    table = TextField(label=_("Table"), required=False)
    since = MomentField(label=_("From"), required=False)
    until = MomentField(label=_("Before"), required=False)
    type = forms.ChoiceField(label=_("Hand type"), required=False, choices=[(key, key) for key in BY_KEY])
    status = forms.ChoiceField(label=_("Status"), required=False, choices=list(STATUS_LABELS.items()))
    finding = forms.ChoiceField(
        label=_("Finding"), required=False, choices=[("", _("Any")), *FINDING_LABELS.items()]
    )
    role = forms.ChoiceField(
        label=_("Role"),
        required=False,
        choices=[("", _("Any")), *zip(ROLES, [_("As banker"), _("As player")], strict=True)],
    )
    dispute = forms.ChoiceField(label=_("Dispute"), required=False, choices=[("", _("Any")), *Stage.choices])
    ref = TextField(label=_("Ref"), required=False)

    descriptions = {
        "status": "By default, all but withdrawn.",
        "type": "Any hand's type; with `player`, that player's.",
        "since": f"Inclusive. {_MOMENT}",
        "until": f"Exclusive. {_MOMENT}",
        "finding": "What is wrong with some hand; with `player`, with that player's.",
        "role": "The role that `player` had in the round.",
        "dispute": "The state of a dispute that you may see.",
        "import": "The import that recorded them.",
    }

    def clean_role(self) -> str:
        role: str = self.cleaned_data["role"]
        if role and not self.cleaned_data.get("player"):
            raise forms.ValidationError(_("Name the player whose role this is."), "invalid")
        return role

    def to_filter(self) -> RoundFilter:
        values = dict(self.cleaned_data)
        return RoundFilter(type=BY_KEY.get(values.pop("type")), import_id=values.pop("import"), **values)


# `import` is a keyword, so this field cannot be declared in the class.
RoundFilterForm.base_fields["import"] = forms.IntegerField(
    label=_("Import"), required=False, min_value=1, max_value=LARGEST_ID, widget=forms.HiddenInput
)


def read_filter(parameters: Mapping[str, Any], also: Collection[str] = ()) -> RoundFilter:
    """Read a query's filters, refusing unknown or malformed ones. `also` names the other parameters."""
    form = RoundFilterForm(parameters)
    check_parameters(form, also)
    return form.to_filter()
