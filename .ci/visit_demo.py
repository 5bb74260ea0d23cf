"""Signs in to a running demo, given what it printed, and fetches its pages with every file that they load."""

import re
import sys
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

PAGES = (
    "rounds/ rounds/1/ players/ reports/ rules/ calculator/ verify/ imports/ admin/ admin/record/ api/docs/"
)

said = Path(sys.argv[1]).read_text()
site, password = re.search(r"Serving at (\S+)", said)[1], re.search(r"^ +admin +(\S+)", said, re.M)[1]
browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())


def fetch(path, form=None):
    with browser.open(urljoin(site, path), form and urlencode(form).encode(), timeout=120) as response:
        return response.url, response.read().decode(errors="replace")


token = re.search(r'csrfmiddlewaretoken" value="(.+?)"', fetch("accounts/login/")[1])[1]
fetch("accounts/login/", {"username": "admin", "password": password, "csrfmiddlewaretoken": token})
files = set()
for page in PAGES.split():
    try:
        url, text = fetch(page)
    except OSError as error:
        sys.exit(f"/{page}: {error}")
    if "/accounts/login/" in url:
        sys.exit(f"/{page} asked to sign in again")
    files |= set(re.findall(r'"(/static/[^"]+)"', text))
for file in files:
    fetch(file)
browser.addheaders = [("Accept-Language", "zh-CN")]
if "战绩" not in fetch("rounds/")[1]:
    sys.exit("The Chinese translation is missing")
print(f"The installed demo served {len(PAGES.split())} pages and {len(files)} static files.")
