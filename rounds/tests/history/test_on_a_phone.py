"""No page that a player can open is wider than a phone, with the longest names and the largest amounts."""

import pytest
from django.conf import settings
from django.urls import reverse

from rounds.accounts.services import create_link
from rounds.actor import Actor
from rounds.models import Player
from rounds.sources.services import add_source
from rounds.tests.cases import steps
from rounds.tests.support import OPERATOR, a_partial_round, a_round, a_shared_round, record
from rules import RuleSet, format_amount
from rules.engine.amounts import LARGEST_AMOUNT
from rules.engine.values import LONGEST_NAME
from rules.services import add_rules

PHONE = {"width": 375, "height": 667}
ME, OTHER, NICKNAME = "W" * LONGEST_NAME, "M" * LONGEST_NAME, "龘" * LONGEST_NAME
MOST = format_amount(LARGEST_AMOUNT)
# Every page that a player can open, but for those of one round or one dispute.
PAGES = (
    "history",
    "players",
    "reports",
    "report_findings",
    "report_owed",
    "report_fairness",
    "disputes",
    "rule-sets",
    "calculator",
    "verify",
    "login",
)

# What reaches past the screen, or past the seat or row that it belongs to, unless it scrolls or is shortened.
STICKING_OUT = """width => {
  const clips = (element) => element !== document.body && getComputedStyle(element).overflowX !== "visible";
  const clipped = ({ parentElement: parent }) => !!parent && (clips(parent) || clipped(parent));
  const found = [...document.querySelectorAll("body *")].filter((element) => {
    const box = element.getBoundingClientRect();
    const frame = element.parentElement.closest(".seat, .panel, .figures > div")?.getBoundingClientRect();
    const [left, right] = frame ? [frame.left, Math.min(frame.right, width)] : [-8, width + 8];
    return box.width > 1 && !clipped(element) && (box.right > right + 1 || box.left < left - 1);
  });
  const names = found.slice(0, 3).map((element) => element.outerHTML.slice(0, 80));
  return document.documentElement.scrollWidth > width ? ["the page", ...names] : names;
}"""


@pytest.fixture
def extremes(transactional_db, make_user):
    """The address of the player's link, and the addresses of their pages."""
    add_rules(name=OTHER, rule_set=RuleSet.from_options({"ties": "push"}), by=OPERATOR.by)
    source = add_source(name=ME, rules=OTHER, timezone="America/Argentina/ComodRivadavia", actor=OPERATOR)
    me = {"player": ME, "display_name": ME, "balance": MOST, "paid": MOST, "tax": MOST}
    other = {"player": OTHER, "display_name": NICKNAME, "claimed_type": OTHER, "paid": f"-{MOST}"}
    crowd = [
        {"player": f"p{number}", "bets": [{"seat": 2 + number % 2, "bet": 10**7}]} for number in range(299)
    ]
    bets = [{"seat": 2, "bet": format_amount(LARGEST_AMOUNT // 2)}, {"seat": 3, "bet": 10**9}]
    modest = {"player": ME, "bet": 10**10, "paid": 0}
    rounds = [
        a_round(OTHER, table=NICKNAME, alice=other, bob=me | {"bet": MOST}),
        a_round(NICKNAME, table=OTHER, bid=100, alice=me, bob=other),
        a_partial_round("partial", bob=me, hands_dealt=10),
        a_shared_round("shared", banker=other, bettors=[me | {"bets": bets}, *crowd]),
        a_round("corrected", alice={"player": OTHER, "paid": 0}, bob=modest),
    ]
    ids = [record(source, data).id for data in rounds]
    disputes = [steps.dispute(round_id, ME, OTHER * 10) for round_id in (ids[0], ids[-1])]
    auditor = Actor.of_user(make_user(OTHER, "Auditors"))
    steps.correct(ids[-1], auditor, reason=OTHER * 10, dispute_id=disputes[-1].pk)
    _link, token = create_link(player=Player.objects.get(name=ME), actor=OPERATOR)
    return reverse("history_link", args=[token]), [
        *map(reverse, PAGES),
        f"{reverse('history')}?player={NICKNAME}&table={NICKNAME}&ref={OTHER}",
        reverse("rule-set", args=[OTHER]),
        *(f"{reverse('round', args=[round_id])}?step=99" for round_id in ids),
        *(reverse("verify-round", args=[round_id]) for round_id in ids),
        reverse("dispute_round", args=[ids[1]]),
        *map(steps.status_path, disputes),
    ]


def test_no_page_is_wider_than_the_screen(page, live_server, extremes):
    link, urls = extremes
    page.set_viewport_size(PHONE)
    page.goto(link)
    too_wide = {}
    for language, _name in settings.LANGUAGES:
        page.context.add_cookies(
            [{"name": settings.LANGUAGE_COOKIE_NAME, "value": language, "url": live_server.url}]
        )
        for url in urls:
            assert page.goto(url).ok, url
            page.evaluate("document.querySelectorAll('main details').forEach((part) => (part.open = true))")
            if found := page.evaluate(STICKING_OUT, PHONE["width"]):
                too_wide[language, url[:40]] = found
    assert too_wide == {}
