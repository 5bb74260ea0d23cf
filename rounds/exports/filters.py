"""What an export is asked for: the history's filters, and the language of a table's headings."""

from collections.abc import Mapping

from django import forms

from rounds.actor import Actor
from rounds.history.filters import RoundFilter, RoundFilterForm
from rules.api.parameters import check_parameters


class ExportForm(RoundFilterForm):
    language = forms.ChoiceField(required=False, choices=[("en", "en"), ("zh-hans", "zh-hans")])
    descriptions = RoundFilterForm.descriptions | {
        "language": "Of a table's headings, hand types and outcomes. `Accept-Language` never changes them."
    }


def read_export(parameters: Mapping[str, str], actor: Actor) -> tuple[RoundFilter, bool]:
    """The filter, and whether the table is to be in Chinese."""
    form = ExportForm(parameters, actor)
    check_parameters(form, ["source"])
    chinese = form.cleaned_data.pop("language") == "zh-hans"
    return form.to_filter(), chinese
