"""How the room is doing, and what went wrong in it."""

from functools import partial

from django.http import QueryDict
from django.utils.translation import gettext as _

from rounds.pages.reports.charts import by_day, count_chart
from rounds.pages.reports.figures import headlines, total_of
from rounds.pages.reports.frame import Shown, address, report_page
from rounds.pages.reports.listing import listing
from rounds.reports.disputes import DISPUTES
from rounds.reports.findings import FINDINGS, FINDINGS_BY_DAY
from rounds.reports.room import DAILY, TABLES
from rounds.reports.selection import Selection


@report_page
def room(selection: Selection, query: QueryDict) -> Shown:
    of_house = ["commission", "unexplained"] if selection.scope.sees_all_players else []
    keys = ["rounds", "bet", *(["net"] if selection.is_personal else []), *of_house, "flagged", "void"]
    days = DAILY.rows(selection)
    total = total_of(days, [*keys, "unchecked"])
    table = partial(listing, selection, query, keys=keys)
    context = {
        "headlines": headlines(selection, DAILY, total, keys),
        "unchecked": total.get("unchecked"),
        "chart": count_chart(by_day(days, "rounds")),
        "days": table(DAILY, days, title=_("By day"), ordering="-day", size=14),
        "tables": table(TABLES, TABLES.rows(selection), title=_("By table"), ordering="-rounds"),
    }
    return Shown("room", _("How is the room doing?") if of_house else _("Days and tables"), context)


@report_page
def findings(selection: Selection, query: QueryDict) -> Shown:
    keys = ["still_owed", "still_overpaid", "underpaid", "overpaid", "wrong_payout", "wrong_type"]
    days = FINDINGS_BY_DAY.rows(selection)
    table = partial(listing, selection, query, keys=keys, size=14)
    disputes = [row for row in DISPUTES.rows(selection) if row["disputes"]]
    context = {
        "headlines": headlines(selection, FINDINGS, total_of(days, keys), keys),
        "chart": count_chart(by_day(days, "wrong_type", "wrong_payout")),
        "players": table(FINDINGS, FINDINGS.rows(selection), title=_("Who is owed, and who was overpaid")),
        "days": table(FINDINGS_BY_DAY, days, title=_("By day"), ordering="-day"),
        "disputes": listing(selection, query, DISPUTES, disputes, title=_("Disputes by outcome and age")),
        "room_url": address("reports", selection),
    }
    return Shown("findings", _("What went wrong?"), context)
