import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from rounds.cases.admin.queues import work_queues
from rounds.cases.services import decide_rounds, withdraw_rounds
from rounds.models import Correction, OwedCorrection, Refusal, RoundState
from rounds.tests.cases.steps import an_import, correct, dispute, nets, set_limit
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record, send

LISTS = ("round", "flaggedround", "dispute", "proposal", "correction", "refusal", "import")


def refs(client, model, **query):
    """Of every page in turn."""
    found, cursor = [], ""
    while cursor is not None:
        listed = client.get(f"/admin/rounds/{model}/", {**query, "cursor": cursor}).context["cl"]
        found += [row.ref if model == "refusal" else row.case.record.ref for row in listed.result_list]
        cursor = listed.found.next and listed.found.cursor
    return found


def act(client, model, action, ids, **fields):
    return client.post(f"/admin/rounds/{model}/", {"action": action, "_selected_action": ids, **fields})


def fill_every_list(source, ann, name):
    set_limit(15)
    flagged, owed, waiting = (record(source, a_mispaid_round(f"{name}{n}")).id for n in range(3))
    dispute(flagged)
    correct(owed, ann)
    correct(waiting, ann, "void")
    send(source, a_round(f"{name} refused", bob={"cards": "AD"}))


@pytest.fixture
def short_pages(settings):
    settings.ADMIN_PAGE_SIZE = 2


def test_flagged_rounds_come_by_points_at_stake_and_disputes_by_age(auditor, source, short_pages):
    paid = {"A": -11, "B": -90, "C": -40, "D": -40, "E": -10}
    ids = {ref: record(source, a_round(ref, bob={"paid": amount})).id for ref, amount in paid.items()}
    for ref in "CEA":
        dispute(ids[ref])
    assert refs(auditor, "flaggedround") == list("BDCA")
    assert refs(auditor, "dispute") == list("CEA")
    assert refs(auditor, "dispute", state="all") == refs(auditor, "dispute", q="bob") == list("AEC")
    assert refs(auditor, "dispute", q="E") == ["E"]


def test_a_round_is_found_by_ref_or_by_player_table_and_time(auditor, source, short_pages):
    correct(record(source, a_round("gone")).id, OPERATOR, "withdraw")
    record(source, a_round("early", played_at="2026-02-01T10:00:00Z"))
    record(source, a_round("other table", table="T2"))
    record(source, a_round("other player", bob={"player": "cy"}))
    assert refs(auditor, "round") == ["other player", "other table", "early"]
    assert refs(auditor, "round", q="gone") == refs(auditor, "round", status="withdrawn") == ["gone"]
    assert refs(auditor, "round", q="cy") == ["other player"]
    assert refs(auditor, "round", q="T2") == ["other table"]
    assert refs(auditor, "round", player="bob", table="T1", until="2026-02-01 10:01") == ["early"]


def test_refused_rounds_are_found_the_same_ways_however_far_back(auditor, source, settings):
    settings.REFUSALS_AT_ONCE = 2
    send(source, a_round("twice", table="T2", bob={"player": "cy", "cards": "AD 5S 8S 9C JH"}))
    send(
        source,
        *(a_round(f"short {n}", bob={"cards": "4S"}, played_at="2026-04-01T00:00:00Z") for n in range(4)),
    )
    for query in (
        {"q": "twice"},
        {"player": "cy"},
        {"table": "T2"},
        {"code": "duplicate_card"},
        {"until": "2026-03-02"},
    ):
        assert refs(auditor, "refusal", **query) == ["twice"]
    assert "A round with this ref was refused" in auditor.get("/admin/rounds/round/?q=twice").text
    assert (
        "AD 5S 8S 9C JH"
        in auditor.get(f"/admin/rounds/refusal/{Refusal.objects.get(ref='twice').pk}/change/").text
    )


def test_more_rows_take_no_more_queries_and_nothing_is_counted(auditor, source, ann):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert {auditor.get(f"/admin/rounds/{model}/").status_code for model in LISTS} == {200}
        assert not any("COUNT(" in query["sql"] for query in captured)
        return len(captured)

    fill_every_list(source, ann, "A")
    few = queries()
    fill_every_list(source, ann, "B")
    assert queries() == few


counts_steps = pytest.mark.skipif(
    connection.vendor != "sqlite", reason="counts the steps of SQLite's virtual machine"
)


def get_with_steps(client, url):
    taken = []
    connection.connection.set_progress_handler(lambda: taken.append(1), 10)
    try:
        return client.get(url), len(taken)
    finally:
        connection.connection.set_progress_handler(None, 0)


@counts_steps
def test_the_first_page_reads_no_round_that_is_in_order(auditor, source, mispaid):
    _response, few = get_with_steps(auditor, "/admin/")
    send(source, *(a_round(f"fine{n}") for n in range(500)))
    response, many = get_with_steps(auditor, "/admin/")
    assert response.status_code == 200
    assert many < few * 2


@counts_steps
def test_a_page_costs_the_same_however_many_rows_there_are(auditor, source, ann, short_pages):
    def grow(name, count):
        fine, flagged, owed = (
            [each.record.id for each in send(source, *(make(f"{name}{kind}{n}") for n in range(count)))]
            for kind, make in enumerate((a_round, a_mispaid_round, a_mispaid_round))
        )
        decide_rounds(bases=dict.fromkeys(owed), action="resettle", reason="A bug.", actor=ann)
        withdraw_rounds(round_ids=fine[3:], reason="A mistake.", actor=OPERATOR)
        for round_id in flagged[:15]:
            dispute(round_id)

    def steps(page):
        response, taken = get_with_steps(auditor, f"/admin/rounds/{page}")
        assert response.context["cl"].result_list
        return taken

    pages = [
        *("round/?", "round/?q=A10&", "round/?player=bob&table=T1&", "round/?status=withdrawn&"),
        *("flaggedround/?", "flaggedround/?q=A10&", "flaggedround/?cursor=1000-8&"),
        *("dispute/?", "dispute/?state=all&", "dispute/?q=A10&"),
        *("correction/?", "correction/?show=all&", "correction/?q=A20&"),
    ]
    pages += [f"{page}source=default" for page in pages]
    grow("A", 6)
    few = {page: steps(page) for page in pages}
    grow("B", 300)
    assert [page for page in pages if steps(page) > few[page] * 1.2] == []


def test_the_first_page_counts_each_queue_up_to_a_bound(source, ann, monkeypatch):
    fill_every_list(source, ann, "A")
    assert [length for _label, _route, length in work_queues(ann)] == [1, 2, 1, 1]
    monkeypatch.setattr("rounds.cases.queues.MOST_COUNTED", 1)
    assert work_queues(ann)[1][-1] == 1


@pytest.mark.parametrize("model", LISTS)
def test_odd_parameters_neither_break_nor_filter_a_list(auditor, mispaid, model):
    for query in ("cursor=x", "cursor=" + "9" * 30, "o=1.x&p=9", "source=x", "salt__gt=1", "since=x&limit=7"):
        assert auditor.get(f"/admin/rounds/{model}/?{query}").status_code == 200


def test_many_are_previewed_and_then_decided_unless_they_changed(auditor, source):
    ids = [record(source, a_mispaid_round(ref)).id for ref in "ABC"]
    preview = act(auditor, "flaggedround", "resettle", ids[:2], select_across="1")
    assert (len(preview.context["lines"]), Correction.objects.count()) == (2, 0)
    dispute(ids[1])
    confirmed = {"seen": preview.context["seen"], "confirm": ""}
    assert "required" in act(auditor, "flaggedround", "resettle", ids[:2], reason="", **confirmed).text
    done = act(auditor, "flaggedround", "resettle", ids[:2], reason="A bug.", **confirmed)
    assert "Done: 1. Sent for approval: 0. Left alone: 1." in auditor.get(done.url).text
    assert [nets(each)["bob"] for each in ids] == [-10, -20, -20]
    assert act(auditor, "flaggedround", "void", ["x"]).status_code == 400


def test_an_operator_withdraws_a_selection_but_corrects_none(client_of, source, mispaid):
    operator, disputed = client_of("op", "Operators"), dispute(record(source, a_round("R2")).id).round_id
    preview = act(operator, "round", "withdraw", [mispaid, disputed])
    assert "an auditor must withdraw it" in preview.text
    confirmed = {"seen": preview.context["seen"], "confirm": "", "reason": "Wrong zone."}
    for action in ("void", "withdraw"):
        act(operator, "round", action, [mispaid, disputed], **confirmed)
    assert list(Correction.objects.values_list("round", "kind")) == [(mispaid, "withdraw")]


def test_corrections_are_marked_applied_after_a_confirmation(auditor, mispaid, ann):
    ids = [correct(mispaid, ann).pk]
    act(auditor, "correction", "mark_applied", ids)
    assert refs(auditor, "correction", q="R1") == ["R1"]
    act(auditor, "correction", "mark_applied", ids, confirm="")
    assert not OwedCorrection.objects.exists()
    assert refs(auditor, "correction", show="applied") == ["R1"]


def test_an_import_is_withdrawn_a_step_a_request(auditor, client_of, source, settings):
    settings.DECISIONS_AT_ONCE = 2
    imported, ids = an_import(source, 3)
    dispute(ids[0])
    path, operator = f"/admin/rounds/import/{imported.pk}/change/", client_of("op", "Operators")
    assert auditor.post(path, {"reason": "Wrong zone."}).status_code == 403
    first = operator.post(path, {"reason": "Wrong zone."}).context["progress"]
    assert RoundState.objects.filter(status="withdrawn").count() == 1
    assert "Withdrawn: 2. Already withdrawn: 0. Left alone: 1." in operator.post(path, first).text
