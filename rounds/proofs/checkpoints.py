"""Checkpoints (C2SP tlog-checkpoint) in signed notes (C2SP signed-note), with Ed25519."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from rounds.proofs.errors import ProofError
from rounds.proofs.merkle import HASH_SIZE
from rules.engine.messages import Message

ED25519 = b"\x01"
_VERIFIER_KEY = re.compile(r"([^\s+]+)\+([0-9a-f]{8})\+(\S+)")
_SIGNATURE_LINE = re.compile(r"— ([^\s+]+) (\S+)")
_CHECKPOINT = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([^\n]+)\n(?:[^\n]+\n)*")


class VerifierKey(NamedTuple):
    name: str
    public: bytes

    @classmethod
    def of(cls, name: str, key: Ed25519PrivateKey) -> Self:
        return cls(name, key.public_key().public_bytes_raw())

    @classmethod
    def parse(cls, text: str) -> Self:
        if parts := _VERIFIER_KEY.fullmatch(text.strip()):
            material = from_base64(parts[3]) or b""
            key = cls(parts[1], material[1:])
            is_ed25519 = material[:1] == ED25519 and len(key.public) == 32
            if is_ed25519 and key.name.isprintable() and key.id.hex() == parts[2]:
                return key
        message = Message("This is not a verifier key. One looks like niuniu/…+1a2b3c4d+A….")
        raise ProofError("bad_key", message)

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + ED25519 + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{to_base64(ED25519 + self.public)}"


class TreeHead(NamedTuple):
    origin: str
    size: int
    root: bytes


def sign_checkpoint(head: TreeHead, key: Ed25519PrivateKey) -> str:
    text = f"{head.origin}\n{head.size}\n{to_base64(head.root)}\n"
    signature = VerifierKey.of(head.origin, key).id + key.sign(text.encode())
    return f"{text}\n— {head.origin} {to_base64(signature)}\n"


def open_checkpoint(note: str, key: VerifierKey) -> TreeHead:
    """What a checkpoint says, if this key signed it."""
    head = read_checkpoint(open_note(note, key))
    if head.origin != key.name:
        raise ProofError("bad_checkpoint", Message("The checkpoint is for another log than the key."))
    return head


def read_checkpoint(note: str) -> TreeHead:
    """What a checkpoint says, whoever signed it."""
    lines = _CHECKPOINT.match(note)
    root = from_base64(lines[3]) if lines else None
    if not lines or root is None or len(root) != HASH_SIZE:
        raise ProofError("bad_checkpoint", Message("This is not a checkpoint."))
    return TreeHead(lines[1], int(lines[2]), root)


def open_note(note: str, key: VerifierKey) -> str:
    """The text of a signed note, if this key signed it. Other keys' signatures are passed over."""
    text, _gap, block = note.rpartition("\n\n")
    lines = [_SIGNATURE_LINE.fullmatch(line) for line in block.removesuffix("\n").split("\n")]
    if not text or not block.endswith("\n") or not all(lines):
        raise ProofError("bad_checkpoint", Message("This is not a signed checkpoint."))
    for line in filter(None, lines):
        signature = from_base64(line[2]) or b""
        if line[1] == key.name and signature[:4] == key.id:
            try:
                Ed25519PublicKey.from_public_bytes(key.public).verify(signature[4:], f"{text}\n".encode())
            except (InvalidSignature, ValueError):
                raise ProofError(
                    "bad_signature", Message("The checkpoint's signature does not hold.")
                ) from None
            return text + "\n"
    raise ProofError("bad_signature", Message("The checkpoint was not signed by this key."))


def to_base64(data: bytes) -> str:
    return b64encode(data).decode()


def from_base64(text: str) -> bytes | None:
    """Decode canonical base64 only. Other padding bits give the same bytes, and would hide a change."""
    try:
        data = b64decode(text, validate=True)
    except ValueError:
        return None
    return data if to_base64(data) == text else None
