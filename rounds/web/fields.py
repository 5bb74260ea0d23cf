"""Form fields that read text and times in the form in which they are stored."""

from datetime import date, datetime
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.core.values import LONGEST_MESSAGE, read_text
from rules import RulesError
from rules.engine.text import LONGEST_NAME


class TextField(forms.CharField):
    """Text that is normalised as stored text is, so that searching for it finds a match."""

    def __init__(self, *, max_length: int = LONGEST_NAME, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def to_python(self, value: object) -> str:
        try:
            return read_text(value or "", self.max_length or LONGEST_NAME)
        except RulesError as error:
            raise forms.ValidationError(str(error), error.code) from None


class MessageField(TextField):
    """A message, a reason or a note, on a page or in the admin."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=LONGEST_MESSAGE, widget=forms.Textarea({"rows": 4}), **options)

    def to_python(self, value: object) -> str:
        # A browser counts a line break as one character, and sends two.
        return super().to_python(str(value or "").replace("\r\n", "\n"))


class MomentField(forms.Field):
    default_error_messages = {
        "invalid": _("Write a date like 2026-03-01, or a time like 2026-03-01T20:15:00Z.")
    }

    def to_python(self, value: object) -> date | None:
        if not value:
            return None
        text = str(value).strip()
        # In a URL, an unescaped + arrives as a space.
        if "T" in text:
            text = text.replace(" ", "+")
        try:
            moment = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            moment = None
        if moment is None or not 1 < moment.year < 9999:
            raise forms.ValidationError(self.error_messages["invalid"], "invalid")
        return moment
