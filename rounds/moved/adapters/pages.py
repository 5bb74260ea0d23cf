"""The forms of the history and of an upload, with their old arguments."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from rounds.actor import Actor
from rounds.history import pages as history
from rounds.imports import forms as imports
from rounds.imports.preview import UploadPreview
from rounds.models import Source, Upload
from rounds.moved.adapters.uploads import UploadState


class HistoryForm(history.HistoryForm):
    def __init__(self, data: Mapping[str, Any], sources: list[Source]) -> None:
        query = QueryDict(mutable=True)
        query.update(data)
        super().__init__(query, Actor.of_command("history"), sources)
        # Today's page also takes a nickname for a player.
        self.data["match"] = "exact"  # type: ignore[index]


class ReadingForm(imports.ReadingForm):
    def __init__(self, upload: Upload, state: UploadState, data: Mapping[str, Any] | None = None) -> None:
        file, has_sheets = state.progress.file, UploadPreview.from_json(upload.preview).has_sheets
        preview = UploadPreview(
            summary=state.progress.preview, option=state.option, header=file.header, has_sheets=has_sheets
        )
        super().__init__(upload, preview, data)


class RulesNameForm(forms.Form):
    name = forms.CharField(label=_("Name for these rules"), max_length=100)
    as_default = forms.BooleanField(label=_("Make them this source's default rules"), required=False)
