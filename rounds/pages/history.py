from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from rounds.models import Source
from rounds.models.state import STATUS_LABELS
from rounds.pages.access import signed_in
from rounds.queries.filters import RoundFilterForm, check_parameters
from rounds.queries.rounds import Cursor, Page, page_of_rounds
from rounds.queries.scope import Scope
from rules import HandType, RulesError
from rules.wording import type_name

PAGE_SIZE = 20


class HistoryForm(RoundFilterForm):
    def __init__(self, data: Any, sources: list[Source]) -> None:
        super().__init__(data)
        anything = [("", _("Any"))]
        self.fields["type"].widget.choices = anything + [(each.key, type_name(each)) for each in HandType]
        self.fields["status"].widget.choices = anything + list(STATUS_LABELS.items())
        for name in ("since", "until"):
            # A date picker would drop the time that a link may carry.
            is_date = len(data.get(name, "")) in (0, len("2026-03-01"))
            self.fields[name].widget = forms.TextInput({"type": "date" if is_date else "text"})
        self.fields["source"] = forms.ChoiceField(
            label=_("Source"),
            required=False,
            choices=anything + [(source.name, source.name) for source in sources],
            widget=forms.Select if len(sources) > 1 else forms.HiddenInput,
        )


@require_safe
@signed_in
def history(request: HttpRequest, scope: Scope) -> HttpResponse:
    sources = list(scope.sources())
    form = HistoryForm(request.GET, sources)
    filters = {name: value for name in form.fields if (value := request.GET.get(name))}
    page, problem = Page([], None), None
    try:
        page = _page(scope, form, sources)
    except RulesError as error:
        problem = error
    by_id = {source.pk: source for source in sources}
    context = {
        "form": form,
        "problem": problem,
        "filters": filters,
        "query": urlencode(filters),
        "rows": [(record, by_id[record.source_id]) for record in page.rounds],
        "next": page.next,
        "several_sources": len(sources) > 1,
        "own_ids": scope.player_ids,
    }
    return render(request, "rounds/history.html", context, status=400 if problem else 200)


def _page(scope: Scope, form: HistoryForm, sources: list[Source]) -> Page:
    check_parameters(form, also=["cursor"])
    chosen = form.cleaned_data.pop("source")
    scope = next((scope.within(source) for source in sources if source.name == chosen), scope)
    cursor = form.data.get("cursor")
    return page_of_rounds(
        scope, form.to_filter(), after=Cursor.parse(cursor) if cursor else None, limit=PAGE_SIZE
    )
