"""The docs point only at pages, headings, files and functions that exist."""

import re

import pytest

from niuniu_site.environment import CHECKOUT

PAGES = sorted([*CHECKOUT.glob("README*.md"), *CHECKOUT.glob("docs/*.md")])
IN_THE_PROJECT = r"(?:rules|rounds|niuniu_site|benchmarks|docs)/[\w/]*\w(?:\.\w+)?"
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_its_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_architecture_page_names_what_is_there():
    text = (CHECKOUT / "docs/architecture.md").read_text()
    paths = set(re.findall(f"`({IN_THE_PROJECT})`", text))
    assert [path for path in paths if not (CHECKOUT / path).exists()] == []
    for name, path in re.findall(rf"`(\w+)`,?\s+in\s+`({IN_THE_PROJECT})`", text):
        assert re.search(rf"^(def |class )?{name}\b", (CHECKOUT / path).read_text(), re.M), (name, path)
    features = {f"rounds/{file.parent.name}" for file in CHECKOUT.glob("rounds/*/__init__.py")}
    assert features - paths == {"rounds/migrations", "rounds/templatetags"}
