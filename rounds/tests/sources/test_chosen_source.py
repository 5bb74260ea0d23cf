from rounds.sources.services import add_source
from rounds.tests.support import OPERATOR, record


def test_pages_open_on_the_source_that_was_last_worked_in(client_of, source):
    record(source)
    add_source(name="club", actor=OPERATOR)
    operator = client_of("olga", "Operators")
    shown = [
        operator.get(url).context["source"].name
        for url in ("/players/", "/reports/?source=club", "/players/")
    ]
    assert shown == ["default", "club", "club"]
