"""RFC 6962 Merkle trees.

Each leaf is stored with the roots of the complete subtrees that end at it, lowest first: on average one
more hash. So any proof is found in O(log n) rows.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from hashlib import sha256

HASH_SIZE = 32
EMPTY_ROOT = sha256().digest()

# The leaves from `start` up to, not including, `end`.
Span = tuple[int, int]
# Stored hashes by leaf index.
Stored = Mapping[int, bytes]


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\x00" + entry).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Edge:
    """The right edge of a tree: all that is needed to extend it and to know its root."""

    def __init__(self, size: int = 0, stored: Stored | None = None) -> None:
        self.size = size
        self.roots = _subtree_roots((0, size), stored or {})

    def append(self, leaf: bytes) -> bytes:
        """Add a leaf hash, and return the hashes to store with it."""
        hashes = node = leaf
        carry = self.size
        while carry & 1:
            node = node_hash(self.roots.pop(), node)
            hashes += node
            carry >>= 1
        self.roots.append(node)
        self.size += 1
        return hashes

    @property
    def root(self) -> bytes:
        return _fold(self.roots)


def leaves_needed(spans: Sequence[Span]) -> set[int]:
    """The leaves whose stored hashes give the roots of these spans."""
    return {leaf for span in spans for leaf, _height in _subtrees(span)}


def span_root(span: Span, stored: Stored) -> bytes:
    return _fold(_subtree_roots(span, stored))


def inclusion_spans(index: int, size: int) -> list[Span]:
    """The spans whose roots prove leaf `index`, from the leaf upward."""
    spans, start, end = [], 0, size
    while end - start > 1:
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        if index < middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]


def consistency_spans(old: int, new: int) -> list[Span]:
    """The spans whose roots prove that a tree of `new` leaves extends one of `old`."""
    if old in (0, new):
        return []
    # It proves the old tree's last complete subtree. If that is the whole of it, the verifier has its root.
    start = old - (old & -old)
    above = [span for span in inclusion_spans(old - 1, new) if not start <= span[0] < old]
    return [(start, old), *above] if start else above


def is_included(leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size or any(len(digest) != HASH_SIZE for digest in (leaf, root, *proof)):
        return False
    spans = inclusion_spans(index, size)
    if len(spans) != len(proof):
        return False
    node = leaf
    for (start, _end), sibling in zip(spans, proof, strict=True):
        node = node_hash(sibling, node) if start < index else node_hash(node, sibling)
    return node == root


def _subtrees(span: Span) -> list[tuple[int, int]]:
    """(last leaf, height) of the complete subtrees that make up a span, left to right."""
    start, end = span
    subtrees = []
    while start < end:
        height = (end - start).bit_length() - 1
        start += 1 << height
        subtrees.append((start - 1, height))
    return subtrees


def _subtree_roots(span: Span, stored: Stored) -> list[bytes]:
    # A missing row gives a wrong root, which the comparison with the checkpoint then reports.
    return [
        stored.get(leaf, b"")[height * HASH_SIZE : (height + 1) * HASH_SIZE]
        for leaf, height in _subtrees(span)
    ]


def _fold(roots: Sequence[bytes]) -> bytes:
    return reduce(lambda right, left: node_hash(left, right), reversed(roots)) if roots else EMPTY_ROOT
