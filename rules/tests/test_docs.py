import re
import tomllib
from pathlib import Path

from rules import RuleSet

PAGE = Path(__file__).parents[2] / "docs" / "rules.md"


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_examples_run():
    exec(block("python"), {})
    assert RuleSet.from_options(tomllib.loads(block("toml"))).commission_rate == 300


def test_each_rule_leads_to_code_and_a_test_that_exist():
    links = re.findall(r"\[`(?:\w+\.)?(\w+)(?<!py)`\]\((\S+\.py)\)", PAGE.read_text(encoding="utf-8"))
    assert len(links) > 20
    for name, path in links:
        assert re.search(rf"def {name}\(|\b{name} = ", (PAGE.parent / path).read_text(encoding="utf-8")), name
