import json
import re
from base64 import b64decode, b64encode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from rounds.core import judge as judging
from rounds.ledger import log
from rounds.models import Hand, Source
from rounds.proofs.checkpoints import VerifierKey
from rounds.proofs.errors import ProofError
from rounds.proofs.receipts import verify_receipt
from rounds.receipts.queries import receipt_for
from rounds.sources.services import add_source
from rounds.tests.proofs.support import a_play, deal, key_of, resettle, run, undone, unguarded
from rounds.tests.support import (
    OPERATOR,
    a_mispaid_round,
    a_partial_round,
    a_round,
    a_shared_round,
    record,
    send,
)


@pytest.fixture
def corrected(source):
    send(source, *(a_round(f"R{n}") for n in range(3)))
    mispaid = record(source, a_mispaid_round("mispaid"))
    resettle(mispaid.id)
    return mispaid


@pytest.fixture
def receipt(api, corrected):
    return api.get(f"/api/v1/rounds/{corrected.id}/receipt/").json()


def test_a_receipt_proves_the_round_and_its_correction(receipt, source):
    assert list(receipt) == ["entry", "index", "proof", "checkpoint", "corrections"]
    proven = verify_receipt(receipt, key_of(source)).record
    assert [(hand.paid, hand.due, hand.net) for hand in proven.hands] == [
        (2000, 1000, 1000),
        (-2000, -1000, -1000),
    ]


def flipped(data):
    for position in range(len(data)):
        yield data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]


def changed_parts(part):
    for entry in flipped(b64decode(part["entry"])):
        yield part | {"entry": b64encode(entry).decode()}
    proof = part["proof"]
    for at, node in enumerate(proof):
        for text in flipped(node.encode()):
            yield part | {"proof": [*proof[:at], text.decode(), *proof[at + 1 :]]}
    yield from (part | {"index": index} for index in (part["index"] - 1, -1, 2**70, True, "3", None))
    yield from (part | {"proof": other} for other in (proof[:-1], proof + proof, None, [1]))


def test_any_changed_byte_fails_it(receipt, source):
    key, [correction] = key_of(source), receipt["corrections"]
    forgeries = [
        *changed_parts(receipt),
        *(receipt | {"corrections": [part]} for part in changed_parts(correction)),
        *(
            receipt | {"checkpoint": n.decode(errors="surrogateescape")}
            for n in flipped(receipt["checkpoint"].encode())
        ),
    ]
    assert len(forgeries) > 1500
    for forgery in forgeries:
        with pytest.raises(ProofError):
            verify_receipt(forgery, key)


def test_genuine_entries_cannot_be_moved_or_repeated(receipt, source, corrected):
    [correction] = receipt["corrections"]
    other = receipt_for(OPERATOR, corrected.id - 1)
    for forgery in (
        receipt | {"corrections": [correction, correction]},
        other | {"corrections": [correction]},
        receipt | correction,
        receipt | {"deal": correction},
    ):
        with pytest.raises(ProofError, match="does not belong"):
            verify_receipt(forgery, key_of(source))


def test_a_dealt_rounds_receipt_proves_its_own_commitment(source):
    first, second = (
        deal(source),
        deal(source, a_play("D2")),
    )
    receipt = receipt_for(OPERATOR, second.id)
    assert verify_receipt(receipt, key_of(source)).committed_at == 2
    with pytest.raises(ProofError, match="does not belong"):
        verify_receipt(receipt | {"deal": receipt_for(OPERATOR, first.id)["deal"]}, key_of(source))


@pytest.mark.parametrize(
    ("field", "value"), [("due", 500), ("type", 10), ("outcome", "win"), ("original", 0), ("limit", 5000)]
)
def test_a_signed_but_wrong_result_fails_the_receipt_and_the_audit(source, monkeypatch, field, value):
    judge = judging.judge

    def misjudge(draft):
        judged = judge(draft)
        setattr(judged.hands[1], field, value)
        return judged

    monkeypatch.setattr(judging, "judge", misjudge)
    with pytest.raises(ProofError, match="seat 2"):
        verify_receipt(receipt_for(OPERATOR, record(source).id), key_of(source))
    code, out = run("audit")
    assert (code, out.startswith("result “R1”")) == (1, True)


def test_the_command_needs_only_the_file_and_the_key(receipt, source, tmp_path, django_assert_num_queries):
    file, key, other = (
        tmp_path / "receipt.json",
        key_of(source),
        key_of(add_source(name="club", actor=OPERATOR)),
    )
    file.write_text(json.dumps(receipt))
    with django_assert_num_queries(0):
        code, out = run("verify_receipt", file, "--key", key)
    assert code == 0
    assert "no correction is missing" in out
    assert "The game paid bob −20" in out
    assert json.loads(run("verify_receipt", file, "--key", key, "--json")[1])["corrections"] == ["resettle"]
    assert run("verify_receipt", file, "--key", other)[0] == 1
    assert run("verify_receipt", file, "--key", VerifierKey(key.name, bytes(range(32))))[0] == 1
    assert run("verify_receipt", file, "--key", "nonsense")[0] == 2
    assert run("verify_receipt", tmp_path / "absent", "--key", key)[0] == 2
    for garbage in (b"", b"[]", b"\xff\xfe\x00", b'{"checkpoint": "\\ud800"}', b"[" * 100_000):
        file.write_bytes(garbage)
        assert run("verify_receipt", file, "--key", key)[0] == 1


def test_a_player_gets_the_same_receipt_and_it_holds_nothing_private(source, client, client_of, api):
    secret = {"player": "uid-77", "display_name": "Red", "balance": 31337, "robot": True}
    url = f"/rounds/{record(source, a_round(alice=secret)).id}/receipt/"
    record(source, a_round("R2", alice={"player": "cy"}))
    response = client_of("bo", players=["bob"]).get(url)
    assert response["Content-Disposition"].startswith("attachment")
    assert response.json() == api.get(f"/api/v1{url}").json()
    assert not re.search(r"uid-77|31337\.|robot", b64decode(response.json()["entry"]).decode())
    outsider = client_of("cy", players=["cy"])
    assert [outsider.get(each).status_code for each in (url, f"/api/v1{url}")] == [404, 404]
    assert client.get(f"/api/v1{url}").status_code == 401


def test_a_changed_round_gets_no_receipt(api, corrected):
    with unguarded():
        Hand.objects.filter(round=corrected.id).update(due=0)
    assert api.get(f"/api/v1/rounds/{corrected.id}/receipt/").status_code == 503


def test_a_receipt_reads_few_log_rows_in_a_fixed_number_of_queries(source, corrected, monkeypatch):
    with CaptureQueriesContext(connection) as small:
        receipt_for(OPERATOR, corrected.id)
    send(source, *(a_round(f"M{n}") for n in range(1018)))
    read, stored_hashes = [], log.stored_hashes
    monkeypatch.setattr(
        log, "stored_hashes", lambda pk, leaves: read.extend(leaves) or stored_hashes(pk, leaves)
    )
    with CaptureQueriesContext(connection) as large:
        receipt_for(OPERATOR, corrected.id)
    assert len(large) == len(small)
    assert 10 <= len(read) <= 24


def test_anyone_can_verify_on_the_page(client, receipt, source):
    text = json.dumps(receipt)
    for data in (
        {"receipt": text},
        {"file": SimpleUploadedFile("r.json", text.encode()), "key": key_of(source).__str__()},
    ):
        page = client.post("/verify/", data).text
        assert "This receipt holds" in page
        assert "still holds everything" in page
        assert "no correction is missing" in page
    foreign = text.replace("niuniu/", "other/")
    for data, said in (
        ({"receipt": json.dumps(receipt | {"index": 0})}, "does not hold"),
        ({"receipt": "<b>"}, "not a receipt"),
        ({"receipt": foreign}, "not from a log on this site"),
        ({"receipt": text, "key": "x"}, "not a verifier key"),
        ({}, "Choose a receipt file"),
    ):
        page = client.post("/verify/", data).text
        assert said in page
        assert "This receipt holds" not in page


def test_the_page_tells_of_a_rollback(client, source):
    with undone():
        lost = receipt_for(OPERATOR, record(source).id)
    record(source, a_round("other"))
    assert "restored from a backup" in client.post("/verify/", {"receipt": json.dumps(lost)}).text


def test_the_page_limits_strangers(client, db, settings):
    settings.ANONYMOUS_RATE = "1/minute"
    assert [client.post("/verify/", REMOTE_ADDR="127.0.0.9").status_code for _ in range(2)] == [200, 429]


def test_the_page_shows_times_in_the_sources_zone(source, client_of, corrected):
    Source.objects.update(timezone="Asia/Shanghai")
    page = client_of("ben", "Auditors").get(f"/rounds/{corrected.id}/verify/").text
    assert "2026-03-01 20:15:00" in page
    assert "(Asia/Shanghai)" in page


@pytest.mark.parametrize(
    ("data", "words"),
    [(a_partial_round(), "0 or more"), (a_shared_round(), "Seat 3: 10")],
    ids=["partial", "shared"],
)
def test_the_page_and_the_command_show_every_kind_of_round(source, client, tmp_path, data, words):
    file = tmp_path / "receipt.json"
    file.write_text(json.dumps(receipt_for(OPERATOR, record(source, data).id, "bob")))
    assert words in client.post("/verify/", {"receipt": file.read_text()}).text
    assert words in run("verify_receipt", file, "--key", key_of(source))[1]
    assert json.loads(run("verify_receipt", file, "--key", key_of(source), "--json")[1])["holds"]


@pytest.mark.parametrize(("holder", "net"), [("alice", "12.00"), ("bob", None)])
def test_only_the_bankers_own_receipt_gives_their_net_in_a_shared_round(source, tmp_path, holder, net):
    stored = record(source, a_shared_round(banker={"player": "alice"}, bob={"paid": -30}))
    resettle(stored.id)
    file = tmp_path / "receipt.json"
    file.write_text(json.dumps(receipt_for(OPERATOR, stored.id, holder)))
    assert (
        json.loads(run("verify_receipt", file, "--key", key_of(source), "--json")[1])["hands"][0]["net"]
        == net
    )
