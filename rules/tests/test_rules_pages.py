"""The pages that teach a rule set, and the form that makes one."""

import pytest
from django.http import QueryDict

from rules import RuleSet
from rules.engine.named import NamedRules
from rules.forms import RuleSetForm

pytestmark = pytest.mark.django_db


def submitted(start, changes):
    start = NamedRules(start, 1, RuleSet.preset(start))
    data = QueryDict(mutable=True)
    for name, value in ({field.name: field.value() for field in RuleSetForm(None, start)} | changes).items():
        if value is not None and value is not False:
            data.setlist(name, list(map(str, value if isinstance(value, list) else [value])))
    data["name"] = "ours"
    return RuleSetForm(data, start)


def test_the_form_makes_jokers_bases_and_kinds_of_bet():
    changes = {
        "jokers": "wild",
        "joker_specials": ["gold"],
        "joker_ties": "as_replaced",
        "extra_bases": ["run"],
    }
    form = submitted("classic", changes | {"bet_kinds.1.name": "super", "bet_kinds.1.niu_9": 9})
    assert form.is_valid()
    assert form.rule_set.options == changes | {"bet_kinds": {"super": {"niu_9": 9}}}


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"jokers": "wild", "deck": "no_faces"}, "jokers"),
        ({"jokers": "ten", "joker_ties": "as_replaced"}, "joker_ties"),
        ({"bet_kinds.2.niu_9": 9}, "bet_kinds.2.name"),
        ({"bet_kinds.2.name": "equal"}, "bet_kinds.2.name"),
    ],
    ids=["short deck", "ten as replaced", "unnamed kind", "kind twice"],
)
def test_a_mistake_is_shown_at_its_field(changes, field):
    assert list(submitted("bull_bull", changes).errors) == [field]


def test_the_pages_teach_the_new_games(client):
    assert "two wild jokers. Each stands for" in client.get("/rules/wild_jokers/").text
    assert "<bdi>Equal bet</bdi> ×1" in client.get("/rules/bull_bull/").text
    assert "百人牛牛" in client.get("/rules/", headers={"accept-language": "zh-hans"}).text


@pytest.mark.parametrize("width", [320, 375, 720, 1280])
def test_the_odds_stay_inside_their_panels(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto("/rules/crazy/")
    spilled = (
        "parts => parts.filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.innerText)"
    )
    assert page.eval_on_selector_all(".panel, .ladder li, .ladder-chance, .figures > div", spilled) == []
