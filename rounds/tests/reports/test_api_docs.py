import io
import re
import shlex
from pathlib import Path

from django.core.management import call_command
from drf_spectacular.generators import SchemaGenerator

from rounds.tests.support import a_round, send

PAGE = (Path(__file__).parents[3] / "docs" / "api.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_page_takes_a_newcomer_from_a_key_to_a_table(live_server, transactional_db, source, monkeypatch):
    send(source, a_round("R1", alice={"player": "陈伟"}), a_round("R2", alice={"player": "陈伟"}))
    [shell] = blocks("sh")
    variable, command = re.fullmatch(r"export (\w+)=\$\(python manage.py (.*)\)\n", shell).groups()
    printed = io.StringIO()
    call_command(*shlex.split(command), stdout=printed)
    monkeypatch.setenv(variable, printed.getvalue().strip())
    monkeypatch.setenv("no_proxy", "*")

    names = {}
    for code in blocks("python"):
        exec(code.replace("http://127.0.0.1:8000", live_server.url), names)
    assert names["players"][["player", "rounds", "net"]].values.tolist() == [["陈伟", 2, 20], ["bob", 2, -20]]
    assert names["hands"]["bet"].sum() == 20


def test_the_page_names_every_route():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    routes = [re.sub(r"\{\w+_id\}", "{id}", path.removeprefix("/api/v1/")) for path in paths]
    assert [route for route in routes if not re.search(rf"[` ]{re.escape(route)}`", PAGE)] == []
