"""Form fields that read text and times in the form in which they are stored."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date, datetime
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rounds.core.times import parse_time, split_date
from rounds.ledger.sql import LARGEST_ID
from rules import HandType, RulesError, parse_amount
from rules.engine.claims import read_claim
from rules.engine.values import LONGEST_MESSAGE, LONGEST_NAME, read_text
from rules.wording import type_name

ANY = _("Any")
ROW_ID = re.compile("[0-9]{1,18}")


@contextmanager
def as_form_error() -> Iterator[None]:
    try:
        yield
    except RulesError as error:
        raise forms.ValidationError(str(error), error.code) from None


class TextField(forms.CharField):
    """Text that is normalised as stored text is, so that searching for it finds a match."""

    def __init__(self, *, max_length: int = LONGEST_NAME, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def to_python(self, value: object) -> str:
        with as_form_error():
            return read_text(value or "", self.max_length or LONGEST_NAME)


class MessageField(TextField):
    """A message, a reason or a note, on a page or in the admin."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=LONGEST_MESSAGE, widget=forms.Textarea({"rows": 4}), **options)

    def to_python(self, value: object) -> str:
        # A browser counts a line break as one character, and sends two.
        return super().to_python(str(value or "").replace("\r\n", "\n"))


class AmountField(forms.CharField):
    """Hundredths, which are 0 where nothing is typed."""

    def clean(self, value: object) -> int:
        text = super().clean(value)
        with as_form_error():
            return parse_amount(text) if text else 0


def row_id(text: object) -> int:
    """The id that an address or a form gives, or 0, which no row has, if that is no id."""
    return int(str(text)) if ROW_ID.fullmatch(str(text)) else 0


class IdField(forms.IntegerField):
    def __init__(self, *, required: bool = False, **options: Any) -> None:
        super().__init__(required=required, min_value=1, max_value=LARGEST_ID, **options)


def any_of_field(label: StrOrPromise, labels: Mapping[str, Any], empty: Any = ANY) -> forms.ChoiceField:
    """A choice that may be left open, such as a filter."""
    return forms.ChoiceField(label=label, required=False, choices={"": empty, **labels})


class HandTypeField(forms.ChoiceField):
    """A hand type's key, also when it is written as people say it: “niu 8”, or 牛八."""

    def __init__(self, **options: Any) -> None:
        super().__init__(choices=_type_choices, **options)

    def to_python(self, value: object) -> str:
        text = str(value or "")
        with suppress(RulesError):
            return read_claim(read_text(text))
        return text


def _type_choices() -> list[tuple[str, Any]]:
    return [("", ANY), *((hand_type.key, type_name(hand_type)) for hand_type in HandType)]


class MomentField(forms.Field):
    """A date or a time, in ISO form or as people write it. Without an offset, the time has no zone yet."""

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
        moment: date | None
        try:
            moment = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            moment = _as_people_write(str(value))
        if moment is None or not 1 < moment.year < 9999:
            raise forms.ValidationError(self.error_messages["invalid"], "invalid")
        return moment


def _as_people_write(written: str) -> date | None:
    days, rest = split_date(unicodedata.normalize("NFKC", written).strip().lower())
    # A date such as 3/4/2026 has two readings, and is refused.
    if len(set(days.values())) != 1:
        return None
    with suppress(RulesError):
        return parse_time(written, None, None) if rest else next(iter(days.values()))
    return None
