from typing import Any

from django import forms

from rounds.drafts.values import LONGEST_MESSAGE
from rounds.queries.filters import TextField


class WordsField(TextField):
    """A message, a reason or a note, on a page or in the admin."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=LONGEST_MESSAGE, widget=forms.Textarea({"rows": 4}), **options)

    def to_python(self, value: object) -> str:
        # A browser counts a line break as one character, and sends two.
        return super().to_python(str(value or "").replace("\r\n", "\n"))
