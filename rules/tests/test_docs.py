import re
import tomllib
from pathlib import Path

from rules import RuleSet
from rules.engine.card_codes import SCHEMES
from rules.engine.presets import CLASSIC_OPTIONS, PRESETS

PAGE = Path(__file__).parents[2] / "docs" / "rules.md"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def test_the_examples_run():
    for example in blocks("python"):
        exec(example, {})
    # The one with sections is a schedule, which `rounds` reads and tests.
    examples = [example for example in blocks("toml") if "[[" not in example]
    first, *others = (RuleSet.from_options(tomllib.loads(example)) for example in examples)
    assert first.commission_rate == 300
    assert all(rules.options for rules in others)


def test_the_shared_round_settles_as_the_page_says(client):
    (example,) = blocks("json")
    answer = client.post("/api/v1/settle/", example, content_type="application/json").json()
    assert (answer["bettors"][0]["due"], answer["hands"][0]["due"]) == ("-40.50", "40.00")


def test_every_option_preset_and_scheme_is_named():
    page = PAGE.read_text(encoding="utf-8")
    assert [name for name in (*CLASSIC_OPTIONS, *PRESETS, *SCHEMES) if f"`{name}`" not in page] == []


def test_each_rule_leads_to_code_and_a_test_that_exist():
    links = re.findall(r"\[`(?:\w+\.)?(\w+)(?<!py)`\]\((\S+\.py)\)", PAGE.read_text(encoding="utf-8"))
    assert len(links) > 20
    for name, path in links:
        assert re.search(rf"def {name}\(|\b{name} = ", (PAGE.parent / path).read_text(encoding="utf-8")), name
