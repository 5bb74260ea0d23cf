"""Every page in a real browser: nothing serious from axe-core, nothing in the console, nothing too wide."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from niuniu_site.tests.world import ADMIN_REDIRECTS, ROUTES, url_of

# Swagger UI is not ours. The admin's history screens are stock. An upload moves on by itself, and has a test.
LEFT_OUT = ("api-", "_history", "upload")
# To preload style sheets, axe would add inline ones, which the content security policy reports.
OPTIONS = {"resultTypes": ["violations"], "preload": False}
# The markup is the same in both passes, so the wide one repeats only the rules that go by how a page looks.
BY_LOOKS = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}
FILLED_IN = ["/calculator/?deal=1&bet2=10", "/players/?player=bob", "/rounds/?player=nobody"]


def pages(world):
    names = [name for name in ROUTES.keys() - ADMIN_REDIRECTS if not any(part in name for part in LEFT_OUT)]
    for url in sorted(url_of(name, world) for name in names):
        response = world.superuser.get(url)
        if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
            yield url


@pytest.mark.parametrize(("language", "scheme", "width"), [("en", "light", 1280), ("zh-hans", "dark", 375)])
def test_every_page(page, live_server, world, language, scheme, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.set_extra_http_headers({"Accept-Language": language})
    faults, options = [], OPTIONS | BY_LOOKS if scheme == "light" else OPTIONS

    def visit(url):
        page.goto(url)
        found = Axe().run(page, options=options).response["violations"]
        faults.extend(
            (url, each["id"], each["nodes"][0]["html"])
            for each in found
            if each["impact"] in ("serious", "critical")
        )
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((url, "wider than the screen"))

    visit("/")
    session = world.superuser.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    urls = [*pages(world), *FILLED_IN]
    assert len(urls) > 40
    for url in urls:
        visit(url)
    assert not faults, "\n".join(map(str, faults))
