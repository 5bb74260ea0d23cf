"""Works out what an auditor meant by what they typed into the search box, as a caller would say it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.history.filters import RoundFilter
from rounds.history.queries import find_rounds
from rounds.web.fields import HandTypeField, MomentField
from rules.engine.hand_types import BY_KEY
from rules.wording import type_name

# Callers remember a time only roughly.
MINUTES_EITHER_WAY = 15


class Reading(NamedTuple):
    wanted: RoundFilter
    # How the words were understood, to show above the results.
    meaning: str


def read_search(actor: Actor, words: str, wanted: RoundFilter) -> Reading | None:
    """The first way of reading the words that finds a round among those that the other filters leave."""
    readings = _readings(words, wanted)
    return next((reading for reading in readings if find_rounds(actor, reading.wanted, limit=1)), None)


def _readings(words: str, wanted: RoundFilter) -> Iterator[Reading]:
    quoted = {"words": words}
    of_player = _("Rounds of the player “%(words)s”.") % quoted
    if wanted.player in ("", words):
        yield Reading(replace(wanted, player=words, loose=False), of_player)
    if wanted.table in ("", words):
        yield Reading(replace(wanted, table=words), _("Rounds at the table “%(words)s”.") % quoted)
    yield Reading(replace(wanted, ref=words), _("Rounds with the ref “%(words)s”.") % quoted)
    # Looking for a nickname is slow in a long history, so it comes after all that an index can find.
    if wanted.player in ("", words):
        yield Reading(replace(wanted, player=words), of_player)
    with suppress(ValidationError):
        moment = MomentField().clean(words)
        if isinstance(moment, datetime):
            margin = timedelta(minutes=MINUTES_EITHER_WAY)
            near = _("Rounds within %(minutes)s minutes of %(words)s.") % {
                "minutes": MINUTES_EITHER_WAY,
                **quoted,
            }
            yield Reading(replace(wanted, since=moment - margin, until=moment + margin), near)
        else:
            day = replace(wanted, since=moment, until=moment + timedelta(days=1))
            yield Reading(day, _("Rounds played on %(words)s.") % quoted)
    with suppress(ValidationError):
        key = HandTypeField().clean(words)
        held = _("Rounds with a hand of “%(words)s”.") % {"words": type_name(key)}
        yield Reading(replace(wanted, type=BY_KEY[key]), held)
