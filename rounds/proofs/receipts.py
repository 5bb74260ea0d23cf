"""Checking a receipt, with nothing but a verifier key."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rounds.core.record import RoundRecord
from rounds.proofs.checkpoints import TreeHead, VerifierKey, from_base64, open_checkpoint
from rounds.proofs.entries import decode_correction, decode_round
from rounds.proofs.entries_v1 import Fields
from rounds.proofs.errors import ProofError
from rounds.proofs.merkle import is_included, leaf_hash
from rounds.proofs.rejudge import deal_problem, result_problem
from rules import RulesError
from rules.engine.exact_json import read_json
from rules.engine.messages import Message

LARGEST_RECEIPT = 5 * 1024 * 1024
Receipt = dict[str, Any]
# The versions that this program can read, of each kind of entry that a receipt holds.
_VERSIONS = {"round": (1, 2, 3), "correction": (1, 2), "deal": (1,)}


class Verified(NamedTuple):
    key: VerifierKey
    head: TreeHead
    # The round, with the corrections that the receipt shows.
    record: RoundRecord
    # Where the deal's commitment was logged, for a round that was dealt here.
    committed_at: int | None


def read_receipt(text: str | bytes) -> Receipt:
    """Parse a receipt, which must at least have a checkpoint. Nothing in it is verified yet."""
    if len(text) > LARGEST_RECEIPT:
        raise ProofError("too_long", Message("This is not a receipt: it is past the limit of 5 MB."))
    try:
        receipt = read_json(text)
    except RulesError:
        message = Message("This is not a receipt, or it is one that has been cut short or changed.")
        raise ProofError("bad_receipt", message) from None
    if not isinstance(receipt, dict) or not isinstance(receipt.get("checkpoint"), str):
        raise _lacks("checkpoint")
    return receipt


def verify_receipt(receipt: Receipt, key: VerifierKey) -> Verified:
    """Verify a receipt. Raises a `ProofError` for the first thing that does not hold."""
    head = open_checkpoint(receipt["checkpoint"], key)
    try:
        fields = _open_entry(receipt, "round", head)
        totals = _open_items(receipt, "totals", fields["totals"]) if "totals" in fields else ()
        bettors = _open_items(receipt, "bettors", fields["bettors"]) if fields.get("bettors") else ()
        record = decode_round(fields, totals, bettors)
        if problem := result_problem(record) or deal_problem(record):
            raise ProofError("bad_result", problem)
        _add_corrections(record, _list_in(receipt, "corrections"), head)
        return Verified(key, head, record, _commitment_index(record, receipt.get("deal"), head))
    except ProofError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError):
        message = Message("The receipt has an entry that this version of the program cannot read.")
        raise ProofError("bad_receipt", message) from None


def _list_in(part: Receipt, name: str) -> list[Any]:
    """A list that may be empty but not absent. Otherwise a misspelt key would quietly change the nets."""
    items = part.get(name)
    if not isinstance(items, list):
        raise _lacks(name)
    return items


def _proven(part: object, size: int, root: bytes) -> tuple[int, Fields | None]:
    """A part's index, and its fields if its proof leads to this root."""
    if not isinstance(part, dict) or not isinstance(part.get("entry"), str):
        raise _lacks("entry")
    index, proof = part.get("index"), part.get("proof")
    if type(index) is not int:
        raise _lacks("index")
    if not isinstance(proof, list) or not all(isinstance(node, str) for node in proof):
        raise _lacks("proof")
    entry = from_base64(part["entry"]) or b""
    holds = is_included(leaf_hash(entry), index, size, [from_base64(node) or b"" for node in proof], root)
    return index, read_json(entry) if holds else None


def _open_entry(part: object, kind: str, head: TreeHead) -> Fields:
    """The fields of an entry that is proven to be in the tree with this head."""
    index, fields = _proven(part, head.size, head.root)
    if fields is None:
        message = Message(
            "Entry %(index)s is not in the signed log as the receipt shows it: the entry or its proof "
            "has been changed.",
            index=index,
        )
        raise ProofError("bad_proof", message)
    if (fields["kind"], fields["origin"], fields["index"]) != (kind, head.origin, index):
        raise _misplaced(index)
    if fields["v"] not in _VERSIONS[kind]:
        raise ValueError("an unknown version")
    return fields


def _open_items(part: Receipt, name: str, commitment: Fields) -> list[Fields]:
    """The items of a sealed list that this part shows. They come in order, so that none counts twice."""
    items, last = [], -1
    for item in _list_in(part, name):
        index, fields = _proven(item, commitment["count"], bytes.fromhex(commitment["root"]))
        if fields is None or index <= last:
            message = Message("The bets or amounts in this receipt are not the ones in the signed log.")
            raise ProofError("bad_proof", message)
        items.append(fields)
        last = index
    return items


def _add_corrections(record: RoundRecord, parts: list[Any], head: TreeHead) -> None:
    last = record.log_index
    for part in parts:
        fields = _open_entry(part, "correction", head)
        # Corrections must come in log order, so that none can be counted twice.
        if fields["round"] != record.id or fields["index"] <= last:
            raise _misplaced(fields["index"])
        last = fields["index"]
        if fields.get("postings"):
            fields["entries"] = _open_items(part, "postings", fields["postings"])
        record.add_correction(decode_correction(fields))


def _commitment_index(record: RoundRecord, part: object, head: TreeHead) -> int | None:
    if part is None:
        if record.dealt:
            raise _lacks("deal")
        return None
    fields = _open_entry(part, "deal", head)
    index: int = fields["index"]
    is_its_deal = record.dealt and record.dealt[:2] == (fields["id"], fields["commitment"])
    if not is_its_deal or index > record.log_index:
        raise _misplaced(index)
    return index


def _lacks(field: str) -> ProofError:
    return ProofError(
        "bad_receipt", Message("This is not a receipt: it has no usable “%(field)s”.", field=field)
    )


def _misplaced(index: int) -> ProofError:
    message = Message(
        "Entry %(index)s is in the log, but does not belong where the receipt has it.", index=index
    )
    return ProofError("bad_receipt", message)


def what_was_checked(verified: Verified) -> Iterator[Message]:
    record, size, index = verified.record, verified.head.size, verified.record.log_index
    yield Message("The holder of this key signed the log when its size was %(size)s.", size=size)
    yield Message("This round is entry %(index)s of that log, unchanged to the last byte.", index=index)
    if record.boxes:
        yield Message(
            "Judged again from the cards, every hand gets its recorded type, and each bettor shown their due."
        )
    else:
        yield Message(
            "Judged and settled again from the cards, every hand gets the type and amount that were recorded."
        )
    if record.dealt:
        yield Message("The server seed matches its commitment, and the seeds deal exactly these cards.")
    if (earlier := verified.committed_at) is not None:
        yield Message("The commitment was logged before the round, as entry %(index)s.", index=earlier)
    if record.corrections:
        yield Message("Each correction shown is in the same log, and is about this round.")


def what_is_not_proven(verified: Verified) -> Iterator[Message]:
    record = verified.record
    if record.unchecked and (record.bettors or not record.bettors_hidden):
        yield Message("That the game paid what was due. The payout was not reported.")
    if record.has_unknown_due:
        yield Message(
            "That every amount was right. The game's log left something out, so some dues are only ranges."
        )
    if record.bettors_hidden:
        yield Message(
            "That the other bettors were settled rightly, or that their bets add up to the totals and to the "
            "banker's result. Their bets and corrections are sealed."
        )
    yield Message("That no correction is missing. One may have been left out, or made since.")
    if record.dealt:
        yield Message(
            "That the operator could not choose the cards. "
            "Whoever can read the database can read a seed before it is played."
        )
    else:
        yield Message("That the cards were dealt fairly. They are as the game reported them.")
    yield Message("That any points were paid. The log keeps score, and moves nothing.")
    yield Message(
        "That everyone is shown the same log. "
        "Keep the receipt: it exposes any later rewrite of what it covers."
    )
