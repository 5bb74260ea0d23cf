import json
import re

from niuniu_site.environment import CHECKOUT
from rounds.core.export_columns import EXPORT_HEADER
from rounds.history.filters import RoundFilterForm

API_PAGE, HISTORY_PAGE = ((CHECKOUT / "docs" / name).read_text("utf-8") for name in ("api.md", "history.md"))


def test_the_examples_do_what_the_page_says(api):
    seated, warned, shared = map(json.loads, re.findall(r"```json\n(.*?)```", API_PAGE, re.DOTALL))
    answers = [api.post("/api/v1/rounds/", data).json() for data in (seated, shared)]
    assert [answer["status"] for answer in answers] == ["flagged", "ok"]
    seated["hands"][0]["payout"] = 20
    assert api.post("/api/v1/rounds/", seated).json()["warnings"] == warned["warnings"]


def test_every_filter_and_every_column_is_explained():
    assert [name for name in RoundFilterForm.base_fields if f"`{name}" not in API_PAGE] == []
    assert [name for name in EXPORT_HEADER if f"`{name}`" not in HISTORY_PAGE] == []
