"""No change to one byte of a receipt can make it prove something else."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from rounds.proofs.errors import ProofError
from rounds.proofs.receipts import read_receipt, verify_receipt
from rounds.receipts.queries import receipt_for
from rounds.tests.proofs.support import deal, key_of, post
from rounds.tests.support import OPERATOR, a_mispaid_round, a_shared_round, record

ROUNDS = {
    "seated": lambda source: record(source, a_mispaid_round()),
    "shared": lambda source: record(source, a_shared_round(bob={"paid": -30})),
    "dealt": deal,
}


def corrected_receipt(source, kind):
    stored = post(source, ROUNDS[kind](source).id, "void")
    return json.dumps(receipt_for(OPERATOR, stored.id, "bob"), indent=1).encode()


def changes_of(text):
    """Each byte dropped, and changed in its lowest bit, in its case, to a space and to no text at all."""
    for at, byte in enumerate(text):
        for other in {b"", b" ", b"\xff", bytes([byte ^ 1]), bytes([byte ^ 32])} - {bytes([byte])}:
            yield text[:at] + other + text[at + 1 :]


@pytest.mark.parametrize("kind", ROUNDS)
def test_every_change_fails_or_proves_the_same(source, kind):
    text, key = corrected_receipt(source, kind), key_of(source)
    proven, failures = verify_receipt(read_receipt(text), key), 0
    for changed in changes_of(text):
        try:
            assert verify_receipt(read_receipt(changed), key) == proven, changed
        except ProofError:
            failures += 1
    assert failures > 4 * len(text)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"corrections", b"correctionz"),
        (b'"index":', b'"index";'),
        (b'"niuniu/', b'"niuniv/'),
        (b'"checkpoint', b'"check\xffoint'),
        (b"{", b"["),
    ],
    ids=["a key", "the syntax", "the origin", "the encoding", "the start"],
)
def test_the_page_gives_a_verdict_in_the_readers_language(client, source, old, new):
    upload = SimpleUploadedFile("receipt.json", corrected_receipt(source, "seated").replace(old, new, 1))
    response = client.post("/verify/", {"file": upload}, headers={"Accept-Language": "zh-hans"})
    assert 'class="notice error verdict"' in response.text
    fault = str(response.context["problem"].message.english)
    assert fault not in response.text
    assert "Expecting" not in response.text
