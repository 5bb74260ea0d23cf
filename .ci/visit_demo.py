"""Signs in to a running demo, given what it printed, and fetches its pages with every file that they load.

It also uploads a log that only a shipped profile can read, which the background worker then has to check.
"""

import json
import re
import sys
import time
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

PAGES = (
    "rounds/ rounds/1/ players/ reports/ rules/ calculator/ verify/ imports/ imports/sample/ "
    "table/ admin/ api/docs/"
)

GAME66_ROUND = {
    "chessid": "first-of-game66",
    "gid": 16,
    "tid": 1,
    "begintime": 1772367300,
    "uids": [{"uid": 7, "chair": 0, "oldv": 900, "win": 10}, {"uid": 8, "chair": 1, "oldv": 900, "win": -10}],
    "content": {
        "banker": 0,
        "bscore": 10,
        "info": [],
        "card": [
            {"p": 0, "c": [1, 50, 19, 5, 45], "cardtype": 2},
            {"p": 1, "c": [52, 53, 56, 25, 43], "cardtype": 1, "s": 1},
        ],
    },
}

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

page = fetch("imports/")[1]
fields = {
    'name="csrfmiddlewaretoken"': re.search(r'csrfmiddlewaretoken" value="(.+?)"', page)[1],
    'name="source"': re.search(r'name="source".*?value="([^"]+)"', page, re.S)[1],
    'name="file"; filename="log.jsonl"': json.dumps(GAME66_ROUND) + "\n",
}
parts = [
    f"--part\r\nContent-Disposition: form-data; {name}\r\n\r\n{text}\r\n" for name, text in fields.items()
]
headers = {"Content-Type": "multipart/form-data; boundary=part"}
upload = browser.open(Request(urljoin(site, "imports/"), "".join([*parts, "--part--"]).encode(), headers)).url
for _ in range(120):
    if 'name="seen"' in fetch(upload)[1]:
        break
    time.sleep(0.5)
else:
    sys.exit("The worker gave no preview of a log in a shipped profile's layout")

browser.addheaders = [("Accept-Language", "zh-CN")]
if "战绩" not in fetch("rounds/")[1]:
    sys.exit("The Chinese translation is missing")
print(f"The installed demo served {len(PAGES.split())} pages and {len(files)} files, and read an upload.")
