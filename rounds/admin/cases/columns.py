"""Columns that several lists share. Each takes a row that `CaseListAdmin` has given its `case`."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from rounds.records.round import RoundRecord
from rounds.templatetags.records import author, kind_label, local_time, status_badge
from rules.templatetags.points import gain, points, signed_points


@admin.display(description=_("Played"))
def played(row: Any) -> str:
    return local_time(row.case.record.played_at, row.case.source)


@admin.display(description=_("When"))
def when(row: Any) -> str:
    return local_time(row.at, row.source)


@admin.display(description=_("By"))
def who(row: Any) -> str:
    return author(row.by)


@admin.display(description=_("Round status"))
def status(row: Any) -> str:
    if row.case.waiting:
        badge = status_badge(row.case.record)
        return format_html('{} <span class="badge info">{}</span>', badge, _("Awaiting approval"))
    return status_badge(row.case.record)


@admin.display(description=_("At stake"))
def at_stake(row: Any) -> str:
    return format_html('<span class="amount">{}</span>', points(row.case.record.at_stake))


@admin.display(description=_("Kind"))
def change_kind(row: Any) -> str:
    return kind_label(row.kind)


@admin.display(description=_("Entries"))
def change_entries(row: Any) -> str:
    return named_amounts(row.case.record, row.entries)


@admin.display(description=_("Reason"))
def change_reason(row: Any) -> str:
    return excerpt(row.reason)


def named_amounts(record: RoundRecord, entries: Iterable[tuple[int, int]]) -> str:
    by_seat = dict(entries)
    amounts = [(hand.player, gain(by_seat[hand.seat])) for hand in record.hands if hand.seat in by_seat]
    return format_html_join(" ", '<span class="entry"><bdi>{}</bdi> {}</span>', amounts)


def net_changes(record: RoundRecord, entries: dict[int, int]) -> str:
    nets = [
        (hand.player, signed_points(hand.net), gain(hand.net + entries[hand.seat]))
        for hand in record.hands
        if hand.seat in entries
    ]
    return format_html_join(" ", '<span class="entry"><bdi>{}</bdi> {} → {}</span>', nets)


def excerpt(text: str) -> str:
    return format_html('<span class="excerpt">{}</span>', Truncator(text).chars(140))
