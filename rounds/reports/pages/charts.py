"""The charts' geometry, in percentages, so that a chart stretches while its text keeps its size."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from math import ceil, floor, log10
from typing import NamedTuple

from django.utils.translation import gettext as _

from rounds.reports.deck import HAND_TYPES
from rounds.reports.pages.listing import csv_url, figure, written
from rounds.reports.report import Kind, Row
from rounds.reports.selection import Selection
from rules.engine.amounts import POINT
from rules.templatetags.points import signed_points
from rules.wording import type_name

# The widths of an axis's labels, in characters. The style sheet has a class for each.
GUTTERS = (4, 7, 10, 18)


class DayChart(NamedTuple):
    # What it shows, for those who cannot see it.
    summary: str
    first: date
    last: date
    # The height and the label of each, and whether it is zero.
    ticks: list[tuple[str, str, bool]]
    # Paths in a box of 100 by 100.
    shape: str
    line: str = ""

    @property
    def gutter(self) -> int:
        longest = max(len(label) for _at, label, _is_zero in self.ticks)
        return next((width for width in GUTTERS if width >= longest), GUTTERS[-1])


class _Scale:
    """An axis between two round numbers that enclose every value and zero."""

    def __init__(self, values: Sequence[int], least_step: int) -> None:
        low, high = min(0, *values), max(0, *values)
        rough = max((high - low) / 4, least_step)
        power = 10 ** floor(log10(rough))
        self.step: int = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        self.low = floor(low / self.step) * self.step
        self.high = max(ceil(high / self.step) * self.step, self.low + self.step)

    def y(self, value: int) -> str:
        return f"{100 * (self.high - value) / (self.high - self.low):.2f}"

    def ticks(self, label: Callable[[int], str]) -> list[tuple[str, str, bool]]:
        return [(self.y(at), label(at), at == 0) for at in range(self.low, self.high + 1, self.step)]


def by_day(rows: Sequence[Row], *keys: str) -> dict[date, int]:
    return dict(sorted((date.fromisoformat(row["day"]), sum(row[key] for key in keys)) for row in rows))


def count_chart(counts: Mapping[date, int]) -> DayChart | None:
    """A column for each day."""
    if len(counts) < 2:
        return None
    first, last, busiest = min(counts), max(counts), max(counts, key=counts.__getitem__)
    scale, width = _Scale(list(counts.values()), 1), 100 / ((last - first).days + 1)
    # Columns of a pixel or two look better without gaps, and a lone day in years still has to show.
    gap, thickness = (width * 0.12, width * 0.76) if width > 1 else (0, max(width, 0.2))
    columns = [
        f"M{(day - first).days * width + gap:.3f} 100V{scale.y(count)}h{thickness:.3f}V100Z"
        for day, count in counts.items()
    ]
    values = {"first": first, "last": last, "count": f"{counts[busiest]:,}", "day": busiest}
    summary = _("From %(first)s to %(last)s, the highest count was %(count)s, on %(day)s.") % values
    return DayChart(summary, first, last, scale.ticks("{:,}".format), "".join(columns))


def net_chart(nets: Mapping[date, int]) -> DayChart | None:
    """The running net, from zero as the first day begins to where each day ends."""
    if not nets:
        return None
    first, last = min(nets), max(nets)
    points, running = [], 0
    for day, net in nets.items():
        start = (day - first).days
        points += [(start, running), (start + 1, running := running + net)]
    values = [value for _day, value in points]
    scale, width = _Scale(values, POINT), 100 / ((last - first).days + 1)
    line = "M" + "L".join(f"{day * width:.2f} {scale.y(value)}" for day, value in dict(points).items())
    low, high, end = map(signed_points, (min(values), max(values), running))
    summary = _("From %(first)s to %(last)s, the net ranged from %(low)s to %(high)s and ended at %(end)s.")
    summary %= {"first": first, "last": last, "low": low, "high": high, "end": end}
    return DayChart(summary, first, last, scale.ticks(signed_points), f"{line}V{scale.y(0)}Z", line)


def odds_chart(selection: Selection, rows: Sequence[Row]) -> Row:
    """For each hand type, a bar for what was seen and a mark for what was expected."""
    most = max((max(row["seen"], row["expected"] or 0) for row in rows), default=1) or 1
    bars = [
        {
            "name": type_name(row["type"]),
            "seen": figure(selection, HAND_TYPES.column("seen"), row),
            "expected": written(Kind.NUMBER, row["expected"]),
            "width": f"{98 * row['seen'] / most:.2f}",
            "mark": f"{98 * (row['expected'] or 0) / most:.2f}",
        }
        for row in rows
    ]
    awaits_odds = any(row["expected"] is None for row in rows)
    return {"bars": bars, "csv_url": csv_url(selection, HAND_TYPES.name), "awaits_odds": awaits_odds}
