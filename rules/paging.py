"""The pager that every list uses: in the API, on pages and in the admin.

A page starts from a cursor, never from an offset, so a deep page costs what the first one does.
"""

from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple, TypeVar

from django.db.models import QuerySet

T = TypeVar("T")


class Page(NamedTuple, Generic[T]):
    rows: list[T]
    # The cursor from which the next page starts, or None on the last page.
    next: Any = None

    @property
    def cursor(self) -> str:
        """`next` as a query string has it."""
        return str(self.next)


def paginate(
    fetch: Callable[[int], Iterable[T]], limit: int, cursor_of: Callable[[T], object] = lambda row: row
) -> Page[T]:
    """A page of `limit` rows. `fetch(count)` gives up to `count` rows, from where the page starts."""
    # One row more than the page holds tells whether there is a next page.
    rows = list(fetch(limit + 1))
    return Page(rows[:limit], cursor_of(rows[limit - 1]) if len(rows) > limit else None)


def page_of_ids(rows: QuerySet[Any], limit: int, *, after: int | None, newest_first: bool) -> Page[int]:
    """A page of primary keys, in their own order. `after` is the last key of the page before."""
    if after:
        rows = rows.filter(pk__lt=after) if newest_first else rows.filter(pk__gt=after)
    ids = rows.order_by("-pk" if newest_first else "pk").values_list("pk", flat=True)
    return paginate(lambda count: ids[:count], limit)
