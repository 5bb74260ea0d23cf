"""A verifier written from docs/proofs.md alone. Nothing above the tests uses the project's code."""

import hmac
import json
import re
from base64 import b64decode
from decimal import Decimal
from hashlib import sha256

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from niuniu_site.environment import CHECKOUT
from rounds.ledger.entries import fact_entry
from rounds.ledger.load import load_rounds
from rounds.models import Checkpoint, Round
from rounds.models.guards import fact_models

PAGE = (CHECKOUT / "docs" / "proofs.md").read_text(encoding="utf-8")


def rows_under(heading):
    """The names in each cell of each row of the table under this heading."""
    section = PAGE.split(f"### {heading}\n")[1].split("\n#")[0]
    rows = [line.split(" | ") for line in section.splitlines() if line.startswith("| `")]
    return [[re.findall(r"`(\w+)`", cell) for cell in row] for row in rows]


def fields_under(heading):
    return {name for row in rows_under(heading) for name in row[0]}


def documented_fields(kind, version):
    first = {row[0][0]: {"id", *row[1]} for row in rows_under("The other kinds")}
    second = {row[0][0]: set(row[1]) for row in rows_under("Other kinds in version 2")}
    first["round"], second["round"] = fields_under("A round"), fields_under("A round in version 2")
    fields = fields_under("Every entry") | first[kind] | (second[kind] if version > 1 else set())
    return fields - {"commission"} | fields_under("A round in version 3") if version == 3 else fields


def open_checkpoint(checkpoint, verifier_key):
    name, key_id, material = verifier_key.split("+", 2)
    material = b64decode(material)
    assert key_id == sha256(name.encode() + b"\n" + material).hexdigest()[:8]
    body, signature_line = checkpoint.split("\n\n")
    signature = b64decode(signature_line.removeprefix(f"— {name} "))
    assert signature[:4].hex() == key_id
    Ed25519PublicKey.from_public_bytes(material[1:]).verify(signature[4:], f"{body}\n".encode())
    origin, size, root = body.split("\n")
    assert origin == name
    return origin, int(size), b64decode(root)


def root_from(leaf, index, size, proof):
    if size == 1:
        assert not proof
        return leaf
    half, sibling = 1 << (size - 1).bit_length() - 1, b64decode(proof[-1])
    if index < half:
        return sha256(b"\1" + root_from(leaf, index, half, proof[:-1]) + sibling).digest()
    return sha256(b"\1" + sibling + root_from(leaf, index - half, size - half, proof[:-1])).digest()


def open_entry(part, kind, origin, size, root):
    data = b64decode(part["entry"])
    assert root_from(sha256(b"\0" + data).digest(), part["index"], size, part["proof"]) == root
    entry = json.loads(data)
    assert (entry["kind"], entry["origin"], entry["index"]) == (kind, origin, part["index"])
    assert (rfc8785.dumps(entry), entry.keys()) == (data, documented_fields(kind, entry["v"]))
    return entry


def open_item(part, sealed_list):
    data = b64decode(part["entry"])
    root = root_from(sha256(b"\0" + data).digest(), part["index"], sealed_list["count"], part["proof"])
    assert root.hex() == sealed_list["root"]
    return json.loads(data)


def shuffled_hands(deal):
    seed, seats = bytes.fromhex(deal["server_seed"]), len(deal["client_seeds"])
    assert sha256(seed).hexdigest() == deal["commitment"]
    mix = sha256(b"".join(sha256(each.encode()).digest() for each in deal["client_seeds"])).digest()
    deck = [rank + suit for rank in ["A", *map(str, range(2, 11)), "J", "Q", "K"] for suit in "DCHS"]
    for i in range(51, 0, -1):
        j = int(hmac.new(seed, mix + bytes([i]), sha256).hexdigest(), 16) % (i + 1)
        deck[i], deck[j] = deck[j], deck[i]
    return [" ".join(deck[seat + seats * turn] for turn in range(5)) for seat in range(seats)]


def verify(receipt, verifier_key):
    """The round's entry, and the net of each hand, or of each bettor shown."""
    head = open_checkpoint(receipt["checkpoint"], verifier_key)
    entry = open_entry(receipt, "round", *head)
    hand_fields = fields_under("A hand") | (fields_under("A hand in version 2") if entry["v"] > 1 else set())
    if entry["v"] == 3:
        hand_fields -= fields_under("A hand's amounts")
        for item in (open_item(part, entry["totals"]) for part in receipt["totals"]):
            assert item.keys() - {"seat", "salt"} in ({"commission"}, fields_under("A hand's amounts"))
    assert all(hand.keys() == hand_fields for hand in entry["hands"])
    stakes = entry["hands"]
    if entry.get("bettors"):
        stakes = [open_item(part, entry["bettors"]) for part in receipt["bettors"]]
        assert all(bettor.keys() == fields_under("A bettor") for bettor in stakes)
    nets = {stake["seat"]: Decimal(stake["original"]) for stake in stakes}
    for part in receipt["corrections"]:
        correction = open_entry(part, "correction", *head)
        assert correction["round"] == entry["round"]
        postings = [open_item(item, correction["postings"]) for item in part.get("postings", [])]
        for posting in correction["entries"] + postings:
            nets[posting["seat"]] += Decimal(posting["amount"])
    if deal := entry["deal"]:
        committed = open_entry(receipt["deal"], "deal", *head)
        assert deal.keys() == fields_under("A round's deal")
        assert (committed["id"], committed["commitment"]) == (deal["id"], deal["commitment"])
        assert committed["index"] < entry["index"]
        assert shuffled_hands(deal) == [hand["cards"] for hand in entry["hands"]]
    return entry, list(nets.values())


def test_it_accepts_our_receipts_and_reaches_our_nets(every_kind, api):
    key, rounds = (
        api.get("/api/v1/log/default/key").text,
        load_rounds(Round.objects.values_list("pk", flat=True)),
    )
    assert len(rounds) == 7
    for stored in rounds:
        query = {"player": "bob"} if stored.shared else {}
        entry, nets = verify(api.get(f"/api/v1/rounds/{stored.id}/receipt/", query).json(), key)
        assert nets == [Decimal(stake.net) / 100 for stake in stored.bettors[:1] or stored.hands]
        private = [[hand.player, hand.display_name, hand.robot, hand.balance] for hand in stored.hands]
        assert entry["private"] == sha256(stored.salt + rfc8785.dumps(private)).hexdigest()


def test_the_page_lists_the_fields_of_every_kind(every_kind):
    for model in set(fact_models()) - {Round}:
        entry = json.loads(fact_entry(model.objects.first(), Checkpoint.objects.get().origin))
        assert entry.keys() == documented_fields(model.entry_kind, entry["v"])
