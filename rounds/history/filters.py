"""Which rounds a list or an export holds. Pages, the API and commands all read their filters here."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rounds.actor import Actor
from rounds.models.disputes import Stage
from rounds.models.state import STATUS_LABELS
from rounds.web.fields import HandTypeField, IdField, MomentField, TextField, any_of_field
from rules import HandType
from rules.api.parameters import check_parameters
from rules.engine.hand_types import BY_KEY

# All but the last are columns of `Discrepancy`.
FINDING_LABELS = {
    "wrong_type": _("Wrong type"),
    "wrong_payout": _("Wrong payout"),
    "wrong_winner": _("Wrong winner"),
    "wrong_tax": _("Wrong tax"),
    "underpaid": _("Underpaid"),
    "overpaid": _("Overpaid"),
    "still_owed": _("Underpaid, uncorrected"),
    "still_overpaid": _("Overpaid, uncorrected"),
    "off_due": _("Net differs from due"),
}
ROLES = {"banker": _("As banker"), "player": _("As player"), "holder": _("With a hand of their own")}
# No round has this status. It selects those that a report's figures count.
STANDING = "standing"
RESULTS = {
    "won": pgettext_lazy("a player's result", "Won"),
    "lost": pgettext_lazy("a player's result", "Lost"),
}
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
    # Whether the player won or lost by the rules, as the reports count it.
    result: str = ""
    # For a person who is searching. Where no player, table or ref is spelt exactly so, another case will
    # do, and so will a player's nickname.
    loose: bool = False

    def period(self, zone: tzinfo, field: str = "played_at") -> Q:
        bounds = {f"{field}__gte": self.since, f"{field}__lt": self.until}
        return Q(**{lookup: instant(moment, zone) for lookup, moment in bounds.items() if moment})


def instant(moment: date, zone: tzinfo) -> datetime:
    local = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return (local if local.tzinfo else local.replace(tzinfo=zone)).astimezone(UTC)


class RoundFilterForm(forms.Form):
    player = TextField(label=_("Player"), required=False)
    table = TextField(label=_("Table"), required=False)
    since = MomentField(label=_("From"), required=False)
    until = MomentField(label=_("Before"), required=False)
    type = HandTypeField(label=_("Hand type"), required=False)
    result = any_of_field(_("Result"), RESULTS)
    status = any_of_field(_("Status"), STATUS_LABELS | {STANDING: _("Not void")})
    finding = any_of_field(_("Finding"), FINDING_LABELS)
    role = any_of_field(_("Role"), ROLES)
    dispute = any_of_field(_("Dispute"), dict(Stage.choices))
    ref = TextField(label=_("Ref"), required=False)
    match = forms.ChoiceField(required=False, choices=[("exact", "exact"), ("loose", "loose")])

    descriptions = {
        "status": "By default, all but withdrawn. `standing` leaves out void rounds too.",
        "type": "Any hand's type; with `player`, that player's.",
        "since": f"Inclusive. {_MOMENT}",
        "until": f"Exclusive. {_MOMENT}",
        "finding": "What is wrong with some hand; with `player`, with that player's.",
        "role": "The role that `player` had in the round. `holder` is either, but not a bettor.",
        "result": "Whether `player` was due more or less than nothing. Void rounds are neither.",
        "match": "With `loose`, `player` may be a nickname, and names may be in another case.",
        "dispute": "The state of a dispute that you may see.",
        "import": "The import that recorded them.",
    }

    def __init__(self, data: Mapping[str, Any], actor: Actor) -> None:
        super().__init__(data)
        # A player who names nobody is asking about their own hands.
        self.about_themselves = not actor.sees_all_players

    def clean(self) -> None:
        if self.about_themselves or self.cleaned_data.get("player"):
            return
        for name in ("role", "result"):
            if self.cleaned_data.get(name):
                self.add_error(name, _("Name the player that this is about."))

    def to_filter(self, *also: str) -> RoundFilter:
        """Raises for a parameter that is malformed, or is neither a field nor among `also`."""
        check_parameters(self, also)
        given = {name: self.cleaned_data[name] for name in RoundFilterForm.base_fields}
        kind, import_id, match = BY_KEY.get(given.pop("type")), given.pop("import"), given.pop("match")
        return RoundFilter(type=kind, import_id=import_id, loose=match == "loose", **given)


# `import` is a keyword, so this field cannot be declared in the class.
RoundFilterForm.declared_fields["import"] = IdField(label=_("Import"), widget=forms.HiddenInput)
