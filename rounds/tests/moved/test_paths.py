"""Programs that import `rounds` by the paths of release 1.0."""

import subprocess
import sys
from importlib import import_module
from inspect import unwrap
from pkgutil import resolve_name

import pytest

from niuniu_site.data_folder import CHECKOUT
from rounds.moved.table import ADAPTERS, LOST_MEMBERS, MOVED, RENAMED
from rounds.tests.support import a_round
from rules import RulesError
from rules.engine.messages import Message


def test_every_old_name_gives_the_new_one_with_a_warning():
    for old, names in MOVED.items():
        module = import_module(old)
        for name, (home, new_name) in names.items():
            expected = getattr(import_module(home), new_name)
            if (home, new_name) != (old, name):
                advice = "kept only" if home.startswith(ADAPTERS) else f"now {home}.{new_name}"
                with pytest.warns(DeprecationWarning, match=f"{old}.{name} is {advice}"):
                    found = getattr(module, name)
                assert found is expected or unwrap(found) is unwrap(expected)


def test_the_classes_that_are_restored_are_listed_under_their_own_modules():
    for path in (*RENAMED, *LOST_MEMBERS):
        found = resolve_name(path)
        assert f"{found.__module__}.{found.__name__}" == path


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_records_take_their_old_keywords():
    from rounds.admin.cases.lists import Found
    from rounds.drafts.draft import Fault, describe_field
    from rounds.queries.rounds import Page

    assert Page(rounds=[1], next=None) == Found(ids=[1]) == ([1], None)
    assert (Found.first([7, 6, 5], 2).ids, Found.first([7, 6, 5], 2).cursor) == ([7, 6], "6")
    fault = Fault.of(RulesError("bad_card", Message("No.")), attr="hands.1.cards")
    assert fault == Fault("bad_card", fault.cause, attr="hands.1.cards")
    assert str(describe_field(fault.attr)) == "hand 2, cards"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_program_written_for_the_old_layout_records_reads_and_audits(source):
    from rounds.audit.run import audit_source
    from rounds.drafts.read import read_round
    from rounds.exports.formats import export
    from rounds.queries.filters import RoundFilter
    from rounds.queries.rounds import get_round, page_of_rounds
    from rounds.queries.scope import Scope
    from rounds.queries.sources import conventions_of
    from rounds.reports.selection import Selection
    from rounds.services import recording

    scope = Scope.of_command("script")
    drafts = [read_round(a_round(), conventions_of(source))]
    [result] = recording.record_rounds(source=source, drafts=drafts, actor=scope)
    assert get_round(scope=scope, round_id=result.record.id).ref == "R1"
    assert [record.ref for record in page_of_rounds(scope, RoundFilter(), limit=5).rounds] == ["R1"]
    assert b"alice" in b"".join(export(scope=scope, wanted=RoundFilter(), extension="csv"))
    assert Selection(scope=scope, source=source).scope is scope
    assert audit_source(source).problems == []


def test_the_warning_names_the_callers_line_and_other_names_stay_errors():
    program = "from rounds.drafts.draft import Draft\nfrom rounds.drafts.draft import Daft"
    result = subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, capture_output=True, text=True)
    assert "<string>:1: DeprecationWarning: rounds.drafts.draft.Draft is now rounds.core" in result.stderr
    assert "ImportError: cannot import name 'Daft'" in result.stderr


def test_the_old_readers_need_no_django():
    program = "from rounds.reading.file import *; from rounds.reading.summary import *; import sys\n"
    program += "sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-Wignore", "-c", program], cwd=CHECKOUT).returncode == 0
