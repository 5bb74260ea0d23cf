"""Works out what an auditor meant by what they typed into the search box, as a caller would say it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.history.filters import RoundFilter
from rounds.history.queries import find_rounds
from rounds.web.fields import HandTypeField, MomentField
from rules.engine.hand_types import BY_KEY
from rules.engine.messages import join_sentences
from rules.wording import type_name

# Callers remember a time only roughly.
MINUTES_EITHER_WAY = 15


class Search(NamedTuple):
    wanted: RoundFilter
    # How the words were understood, to show above the results.
    meaning: str = ""


def read_search(actor: Actor, words: str, wanted: RoundFilter) -> Search | None:
    """The first way of reading the words that finds a round among those that the other filters leave."""
    clues = [clue.strip() for clue in re.split("[,，、]", words) if clue.strip()]
    given = {name: value for name in ("player", "table") if (value := getattr(wanted, name))}
    # A name may have a comma in it, so the words are tried as one clue too.
    for split in dict.fromkeys([tuple(clues), (words,)]):
        if split and (found := next(_searches(actor, split, Search(wanted), given), None)):
            return found
    return None


def _searches(
    actor: Actor, clues: tuple[str, ...], so_far: Search, given: dict[str, Any]
) -> Iterator[Search]:
    """Every way of adding these clues that leaves a round. None may contradict what is `given` already."""
    for filters, meaning in _meanings(clues[0]):
        if any(given.get(name, value) != value for name, value in filters.items()):
            continue
        search = Search(replace(so_far.wanted, **filters), join_sentences([so_far.meaning, meaning]))
        if find_rounds(actor, search.wanted, limit=1):
            yield from _searches(actor, clues[1:], search, given | filters) if clues[1:] else [search]


def _meanings(words: str) -> Iterator[tuple[dict[str, Any], str]]:
    quoted = {"words": words}
    of_player = _("Rounds of the player “%(words)s”.") % quoted
    yield {"player": words, "loose": False}, of_player
    yield {"table": words}, _("Rounds at the table “%(words)s”.") % quoted
    yield {"ref": words}, _("Rounds with the ref “%(words)s”.") % quoted
    # Looking for a nickname is slow in a long history, so it comes after all that an index can find.
    yield {"player": words}, of_player
    with suppress(ValidationError):
        moment = MomentField().clean(words)
        if isinstance(moment, datetime):
            margin = timedelta(minutes=MINUTES_EITHER_WAY)
            near = _("Rounds within %(minutes)s minutes of %(words)s.") % {
                "minutes": MINUTES_EITHER_WAY,
                **quoted,
            }
            yield {"since": moment - margin, "until": moment + margin}, near
        else:
            yield {"since": moment, "until": moment + timedelta(1)}, _("Rounds played on %(words)s.") % quoted
    with suppress(ValidationError):
        key = HandTypeField().clean(words)
        yield {"type": BY_KEY[key]}, _("Rounds with a hand of “%(words)s”.") % {"words": type_name(key)}
