import pytest

from rounds.history.queries import get_round
from rounds.tests.support import OPERATOR, a_round, record
from rules import RuleSet
from rules.engine.odds import census_key
from rules.engine.presets import PRESETS
from rules.models import RuleVersion, StoredOdds
from rules.queries import find_rules
from rules.services import add_rules

ADD = "/admin/rules/ruleversion/add/"


@pytest.fixture
def operator(client_of):
    return client_of("op", "Operators")


def save(client, start, changes):
    """Open the form, change some fields and submit it, as a browser would."""
    form = client.get(ADD, {"from": start}).context["form"]
    shown = {field.name: field.value() for field in form} | changes
    data = {name: value for name, value in shown.items() if value is not None and value is not False}
    return client.post(f"{ADD}?from={start}", data, follow=True)


@pytest.mark.parametrize("preset", PRESETS)
def test_an_untouched_form_gives_the_rules_it_started_from(operator, preset):
    save(operator, preset, {"name": "ours"})
    assert find_rules("ours").rule_set == RuleSet.preset(preset)


def test_a_host_writes_house_rules_without_toml(operator):
    changes = {
        "name": "friday",
        "specials.flush": 8,
        "multipliers.niu_8": 3,
        "ties.niu": "push",
        "commission_percent": "2.5",
    }
    response = save(operator, "classic", changes | {"ace_high_straight": False, "deck": "no_faces"})
    stored = RuleVersion.objects.get()
    assert stored.options == {
        "specials": ["flush", "silver", "gold", "bomb", "five_small"],
        "multipliers": {"niu_8": 3},
        "ties": {"niu": "push"},
        "commission_percent": "2.50",
        "ace_high_straight": False,
        "deck": "no_faces",
    }
    assert stored.by == "user:op"
    assert StoredOdds.objects.get().pk == census_key(stored.named.rule_set)
    assert "Niu 8 pays ×3, not ×2." in response.text


@pytest.mark.parametrize(
    ("changes", "fields"),
    [
        ({"name": "club"}, {"name"}),
        ({"name": "taken"}, {"name"}),
        ({"multipliers.bomb": 0}, {"multipliers.bomb"}),
        ({"specials.flush": 1}, {"specials.flush"}),
        ({"play": "best_hand"}, {"ties.niu", "ties.five_small"}),
    ],
)
def test_errors_stand_at_their_fields(operator, changes, fields):
    add_rules(name="taken", rule_set=RuleSet.preset("club"), by="test")
    assert set(save(operator, "classic", {"name": "ours"} | changes).context["form"].errors) == fields
    assert RuleVersion.objects.count() == 1


def test_an_old_round_keeps_its_version(operator, source):
    add_rules(name="friday", rule_set=RuleSet.preset("club"), by="test")
    old = record(source, a_round("old", rules="friday"))
    save(operator, "friday", {"multipliers.niu_1": 5, "name": "friday"})
    new = record(source, a_round("new", rules="friday"))
    found = [get_round(OPERATOR, each.id) for each in (old, new)]
    assert [(each.rules.version, each.hands[0].due) for each in found] == [(1, 1000), (2, 5000)]
    assert "bet 10 × 1 for" in operator.get(f"/rounds/{old.id}/").text


def test_auditors_only_look_and_nobody_edits(client_of, operator):
    stored = add_rules(name="friday", rule_set=RuleSet.preset("club"), by="test")
    auditor = client_of("aud", "Auditors")
    assert "friday" in auditor.get("/admin/rules/ruleversion/").text
    assert auditor.get(ADD).status_code == auditor.post(ADD, {"name": "x"}).status_code == 403
    for action in ("change", "delete"):
        assert (
            operator.post(f"/admin/rules/ruleversion/{stored.pk}/{action}/", {"name": "x"}).status_code == 403
        )
    assert operator.get(ADD, {"from": "nope"}).status_code == 404


def test_bands_may_be_typed_in_any_order_and_are_taught_on_the_rules_page(operator):
    cells = {"0.over": 200, "0.percent": 5, "0.fixed": 10, "2.over": 50, "2.percent": 3}
    bands = {f"commission_bands.{cell}": number for cell, number in cells.items()}
    save(operator, "club", {"name": "banded", "tolerance": "0.02", **bands})
    rules = find_rules("banded").rule_set
    assert (rules.bands, rules.tolerance) == (((5000, 300, 0), (20000, 500, 1000)), 2)
    page = operator.get("/rules/banded/").text
    assert "3% on a win above 50, 5% plus 10 on a win above 200" in page
    assert "A payout within 0.02 of its due counts as rounding" in page
    save(operator, "banded", {"name": "copy"})
    assert find_rules("copy").rule_set == rules


def test_a_band_needs_a_start_and_no_percentage_beside_it(operator):
    changes = {"name": "ours", "commission_bands.0.percent": 3, "commission_bands.1.over": 9}
    errors = save(operator, "casino", changes).context["form"].errors
    assert set(errors) == {"commission_bands.0.over", "commission_percent"}
