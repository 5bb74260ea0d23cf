"""Who won: all the players, or with `?player=`, one player's page."""

from django.http import QueryDict
from django.utils.translation import gettext as _

from rounds.pages.access import Link
from rounds.pages.reports.charts import by_day, net_chart, odds_chart
from rounds.pages.reports.figures import figure, headlines
from rounds.pages.reports.frame import Shown, address, report_page
from rounds.pages.reports.listing import Line, csv_url, listing
from rounds.reports.deck import HAND_TYPES
from rounds.reports.players import PLAYERS
from rounds.reports.room import DAILY
from rounds.reports.selection import Selection

_BY_ROLE = ("net", "rounds", "wins", "win_rate")
_COLUMNS = {
    "": [*_BY_ROLE, "bet", "due", "void"],
    "banker": [f"banker_{key}" for key in _BY_ROLE],
    "player": [*(f"player_{key}" for key in _BY_ROLE), "bet"],
}


@report_page
def players(selection: Selection, query: QueryDict) -> Shown:
    return _one_player(selection, query) if selection.player else _all_players(selection, query)


def _all_players(selection: Selection, query: QueryDict) -> Shown:
    role = next((each for each in _COLUMNS if each == query.get("role")), "")
    labels = {"": _("All rounds"), "banker": _("As banker"), "player": _("As player")}
    keys = _COLUMNS[role]
    rows = [row for row in PLAYERS.rows(selection) if not role or row[f"{role}_rounds"]]
    context = {
        "roles": [
            Link(label, address("players", selection, role=key), key == role) for key, label in labels.items()
        ],
        "players": listing(
            selection, query, PLAYERS, rows, title=labels[role], keys=keys, ordering=f"-{keys[0]}", size=50
        ),
    }
    return Shown("players", _("Players"), context)


def _one_player(selection: Selection, query: QueryDict) -> Shown:
    rows = PLAYERS.rows(selection)
    if not rows:
        return Shown("frame", _("Players"), {})
    [row], days = rows, DAILY.rows(selection)
    context = {
        "headlines": headlines(selection, PLAYERS, row, _COLUMNS[""]),
        "chart": net_chart(by_day(days, "net")),
        "roles": [
            Line(label, [figure(selection, PLAYERS.column(f"{role}_{key}"), row) for key in _BY_ROLE])
            for role, label in {"banker": _("As banker"), "player": _("As player")}.items()
        ],
        "role_headings": [PLAYERS.column(key).label for key in _BY_ROLE],
        "csv_url": csv_url(selection, PLAYERS),
        "odds": odds_chart(selection, HAND_TYPES.rows(selection)),
        "everyone_url": address("players", selection, player="") if selection.scope.is_staff else "",
        "fairness_url": address("report_fairness", selection),
        "days": listing(
            selection,
            query,
            DAILY,
            days,
            title=_("By day"),
            keys=["net", "rounds", "bet"],
            ordering="-day",
            size=14,
        ),
    }
    return Shown("player", selection.player, context)
