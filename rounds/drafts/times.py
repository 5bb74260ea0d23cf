"""When a round was played. A time that could be two instants is an error, never a guess."""

from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from rules import RulesError
from rules.engine.errors import AmbiguousError
from rules.engine.messages import Message, quote

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
CLOCK_SLACK = timedelta(days=1)


def read_time(value: object, zone: tzinfo | None, date_order: str | None = None) -> datetime:
    """The instant, in UTC. A time without an offset is in `zone`."""
    moment = value if isinstance(value, datetime) else _parse(value)
    if not EARLIEST.year - 1 <= moment.year < 9999:
        raise _out_of_range(value)
    if moment.tzinfo is None:
        moment = _in_zone(moment, zone, value)
    moment = moment.astimezone(UTC)
    if not EARLIEST <= moment <= datetime.now(UTC) + CLOCK_SLACK:
        raise _out_of_range(value)
    return moment


def read_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        message = Message(
            "%(name)s is not a time zone. Use a name like Asia/Shanghai or UTC.", name=quote(name)
        )
        raise RulesError("bad_value", message, "timezone") from None


def _parse(value: object) -> datetime:
    try:
        return datetime.fromisoformat(str(value).strip())
    except ValueError:
        message = Message(
            "%(value)s is not a time. Write it like 2026-03-01T20:15:00+08:00.", value=quote(value)
        )
        raise RulesError("bad_time", message) from None


def _in_zone(local: datetime, zone: tzinfo | None, written: object) -> datetime:
    if zone is None:
        message = Message("%(value)s has no offset, and no time zone has been chosen.", value=quote(written))
        raise AmbiguousError("bad_time", message, "timezone")
    moment = local.replace(tzinfo=zone, fold=0)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        message = Message(
            "Daylight saving skips or repeats %(value)s in %(zone)s. Give its offset.",
            value=quote(written),
            zone=zone,
        )
        raise RulesError("bad_time", message)
    return moment


def _out_of_range(value: object) -> RulesError:
    return RulesError(
        "bad_time", Message("%(value)s is before 2000 or more than a day ahead.", value=quote(value))
    )
