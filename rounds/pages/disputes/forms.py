from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.queries.words import WordsField


class DisputeForm(forms.Form):
    message = WordsField(
        label=_("What went wrong?"),
        help_text=_(
            "Staff and the game can read this; the other players cannot. You can dispute a round once."
        ),
    )

    def __init__(self, players: list[str], data: Any = None) -> None:
        super().__init__(data, auto_id="dispute_%s")
        self.players = players
        # One account can be several players, and they can have sat at one table.
        if len(players) > 1:
            self.fields["player"] = forms.ChoiceField(label=_("Player"), choices=[(n, n) for n in players])

    def clean(self) -> dict[str, Any]:
        return {"player": self.players[0], **self.cleaned_data}
