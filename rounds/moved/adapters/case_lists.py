"""The parts from which the admin's lists of cases were built."""

from typing import Self

from django.contrib import admin

from rounds.cases.admin import lists
from rounds.cases.admin.bulk import AdminAction, BulkForm, bulk_actions
from rounds.web.admin import reason_field, when, who
from rules.paging import Page

CHANGE_COLUMNS = [lists.change_kind, lists.change_entries, lists.change_reason, who, when]


class Found(Page[int]):
    @classmethod
    def first(cls, ids: list[int], limit: int) -> Self:
        """From up to one id more than a page holds, where an id is also a cursor."""
        return cls(ids[:limit], ids[limit - 1] if len(ids) > limit else None)


class ManyForm(BulkForm):
    reason = reason_field()


def act_on_many(action: str, permission: str) -> AdminAction:
    act = {each.__name__: each for each in bulk_actions(of_proposals=False)}[action]
    return admin.action(permissions=[permission])(act)
