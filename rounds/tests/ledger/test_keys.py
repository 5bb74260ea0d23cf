import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rounds.models import Checkpoint, KeyChange
from rounds.proofs.checkpoints import VerifierKey, read_checkpoint, sign_checkpoint
from rounds.proofs.errors import LogUnavailable
from rounds.proofs.keys import create_key
from rounds.receipts.queries import receipt_for
from rounds.sources.services import add_source
from rounds.tests.proofs.support import audit, codes, run
from rounds.tests.support import OPERATOR, a_round, record

REPLACE = ("replace_key", "--reason", "The disk failed.")


@pytest.fixture
def old_key(source, own_key_file):
    add_source(name="club", actor=OPERATOR)
    return Checkpoint.objects.get(source=source).verifier_key


@pytest.mark.parametrize("mishap", ["missing", "garbled", "another"])
def test_a_lost_key_stops_writes_until_it_is_replaced(source, own_key_file, old_key, mishap):
    record(source)
    own_key_file.unlink()
    if mishap != "missing":
        create_key(own_key_file) if mishap == "another" else own_key_file.write_text("?")
    with pytest.raises(LogUnavailable, match="replace_key"):
        record(source, a_round("R2"))
    assert "key" in codes(audit())
    assert own_key_file.exists() == (mishap != "missing")

    code, said = run(*REPLACE)
    assert (code, "--old-key" in said) == (2, True)
    assert run(*REPLACE, "--old-key", VerifierKey("other", bytes(range(32))))[0] == 2
    assert run(*REPLACE, "--old-key", old_key)[0] == 0
    record(source, a_round("R2"))
    assert (KeyChange.objects.count(), audit("--all")) == (2, [])


def test_what_the_old_key_signed_can_still_be_checked(source, client, old_key, tmp_path):
    receipt = receipt_for(OPERATOR, record(source).id)
    code, out = run(*REPLACE)
    new_key = client.get("/api/v1/log/default/key").text
    assert (code, f"default\t{new_key}\n" in out) == (0, True)
    assert [each["key"] for each in client.get("/api/v1/log/default/keys").json()["keys"]] == [
        new_key,
        old_key,
    ]
    assert "This receipt holds" in client.post("/verify/", {"receipt": json.dumps(receipt)}).text
    (tmp_path / "kept").write_text(receipt["checkpoint"], encoding="utf-8")
    assert audit("--checkpoint", tmp_path / "kept") == []


def test_a_key_slipped_into_the_database_is_not_ours(source, client, own_key_file, old_key):
    stored = record(source)
    receipt, key = receipt_for(OPERATOR, stored.id), Ed25519PrivateKey.generate()
    head = read_checkpoint(receipt["checkpoint"])
    theirs = str(VerifierKey.of(head.origin, key))
    KeyChange.objects.create(source=source, log_index=0, at=stored.at, old_key=theirs, new_key=old_key)
    forged = receipt | {"checkpoint": sign_checkpoint(head, key)}
    assert "does not hold" in client.post("/verify/", {"receipt": json.dumps(forged)}).text


def test_a_replacement_that_fails_leaves_the_old_key_in_use(source, own_key_file, old_key, monkeypatch):
    before = own_key_file.read_text()
    with monkeypatch.context() as patch:
        patch.setattr("rounds.ledger.log.sign_checkpoint", lambda *args: own_key_file.mkdir())
        assert run(*REPLACE)[0] == 2
    assert (own_key_file.read_text(), KeyChange.objects.count()) == (before, 0)
    assert audit("--all") == []
