"""The Chinese catalogue is complete and compiled, and language changes only words."""

import gettext
import io
import os
import re
import shutil
from pathlib import Path

import pytest
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.utils import translation

from rounds.models import Refusal, Round
from rounds.tests.support import a_mispaid_round, a_round, record
from rules.engine.messages import Message, join_sentences, listing
from rules.templatetags.prose import listed

ROOT = Path(__file__).parents[2]
PO = Path("niuniu_site/locale/zh_Hans/LC_MESSAGES/django.po")
CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9"}
ENGLISH = {"Accept-Language": "en"}
# What a translation must carry over: placeholders, HTML, command-line flags and environment variables.
FIXED = re.compile(r"%\(\w+\)s|%[s%]|<[^>]+>|--[a-z-]+|\b[A-Z]+_[A-Z_]+")


def read_catalogue(path):
    with path.open("rb") as file:
        return read_po(file)


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def entries(catalogue):
    return {(each.context, each.id) for each in catalogue if each.id}


@pytest.fixture(scope="module")
def catalogue():
    return read_catalogue(ROOT / PO)


@pytest.fixture(autouse=True)
def back_to_english():
    """A request leaves its language active in this thread."""
    yield
    translation.deactivate()


def test_the_catalogue_has_every_marked_text(catalogue, tmp_path, monkeypatch, settings):
    if not shutil.which("xgettext"):
        give_up = pytest.fail if os.environ.get("NIUNIU_REQUIRE_BROWSER") else pytest.skip
        give_up("xgettext is not on the PATH; install gettext")
    left_out = shutil.ignore_patterns("tests", "locale", "static", "__pycache__")
    for folder in ("niuniu_site", "rules", "rounds", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=left_out)
    settings.LOCALE_PATHS = [tmp_path / PO.parents[2]]
    monkeypatch.chdir(tmp_path)
    call_command("makemessages", locale=["zh_Hans"], verbosity=0)
    marked = entries(read_catalogue(tmp_path / PO))
    assert len(marked) > 1000
    assert not marked - entries(catalogue), "run `make messages`, translate these, and run it again"


def test_every_entry_is_translated(catalogue):
    assert [each.id for each in catalogue if each.fuzzy or not forms(each.string)[0]] == []


def test_translations_keep_placeholders_markup_and_flags(catalogue):
    def fixed(text):
        return set(FIXED.findall(text))

    changed = [
        each.id for each in catalogue if each.id and fixed(forms(each.id)[-1]) != fixed(forms(each.string)[0])
    ]
    assert changed == []


def test_the_compiled_catalogue_is_current(catalogue):
    def texts(compiled):
        # Without the header, which Babel and msgfmt write differently.
        return gettext.GNUTranslations(io.BytesIO(compiled))._catalog | {"": ""}

    fresh = io.BytesIO()
    write_mo(fresh, catalogue)
    assert texts((ROOT / PO).with_suffix(".mo").read_bytes()) == texts(fresh.getvalue()), (
        "run `make messages`"
    )


def test_the_browser_chooses_the_language(source, client_of):
    url = f"/rounds/{record(source, a_mispaid_round()).id}/"
    ann = client_of("ann", "Auditors")
    page = ann.get(url, headers=CHINESE).text
    assert '<html lang="zh-hans">' in page
    assert "游戏给 bob 结算了 −20，按规则应为 −10。" in page
    assert "待办事项" in ann.get("/admin/", headers=CHINESE).text
    assert "The game paid bob −20" in ann.get(url, headers=ENGLISH).text


def test_the_switch_overrules_the_browser(db):
    client = Client(headers=ENGLISH)
    switch = re.search(r'<form [^>]*action="([^"]+)"', client.get("/rules/").text)[1]
    assert "预设规则" in client.post(switch, {"language": "zh-hans", "next": "/rules/"}, follow=True).text
    assert "算牛器" in client.get("/calculator/").text
    client.post(switch, {"language": "en"})
    assert "Presets" in client.get("/rules/", headers=CHINESE).text


def test_an_api_error_keeps_its_code_and_translates_its_detail(api):
    impossible = a_round(bob={"cards": "AD 5S 8S 9C JH"})
    english, chinese = (
        api.post("/api/v1/rounds/", impossible, format="json", headers=each).json()["errors"][0]
        for each in (ENGLISH, CHINESE)
    )
    assert "was dealt twice" in english.pop("detail")
    assert "发了两次" in chinese.pop("detail")
    assert english == chinese
    assert english["code"] == "duplicate_card"


def test_stored_facts_are_the_same_in_both_languages(api):
    def stored(headers):
        with transaction.atomic():
            for data in (a_mispaid_round(), a_round("R2", bob={"cards": "1 2 3 4 5"})):
                api.post("/api/v1/rounds/", data, format="json", headers=headers)
            hands = Round.objects.get().hands.order_by("seat")
            facts = (
                list(hands.values("cards", "type", "claimed_type", "outcome", "due", "paid")),
                Refusal.objects.values("code", "message", "raw", "digest").get(),
            )
            transaction.set_rollback(True)
        return facts

    assert stored(CHINESE) == stored(ENGLISH)


@pytest.mark.parametrize(
    ("language", "items", "sentences"),
    [("en", "a, b, c", "The banker wins. Interrupted."), ("zh-hans", "a、b、c", "庄家赢。已中断。")],
)
def test_lists_and_sentences_are_joined_as_the_language_does(language, items, sentences):
    kept = listing("abc").to_json()
    with translation.override(language):
        assert str(Message.from_json(kept)) == items
        assert join_sentences([Message("The banker wins."), Message("Interrupted.")]) == sentences


def test_a_list_in_a_template_escapes_its_items():
    assert listed(["<b>", "100%"]) == "&lt;b&gt;, 100%"
