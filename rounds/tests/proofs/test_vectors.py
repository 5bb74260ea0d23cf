"""Trees and signed notes, against other people's test data and against the RFC's own definitions."""

import json
from base64 import b64decode

import pytest

from rounds.proofs import merkle
from rounds.proofs.checkpoints import VerifierKey, open_note
from rounds.proofs.errors import ProofError
from rounds.tests.proofs.witness import is_consistent


@pytest.fixture(scope="module")
def vectors(public_data):
    return json.loads((public_data / "merkle_vectors.json").read_text(encoding="utf-8"))


def decoded(case, *names):
    return *(b64decode(case[name] or "") for name in names), [b64decode(node) for node in case["proof"] or []]


def test_published_leaves_and_roots(vectors):
    tree, edge = vectors["tree"], merkle.Edge()
    leaves = [merkle.leaf_hash(bytes.fromhex(leaf)) for leaf in tree["leaves"]]
    assert [leaf.hex() for leaf in leaves] == tree["leaf_hashes"]
    roots = [edge.root, *(edge.append(leaf) and edge.root for leaf in leaves)]
    assert [root.hex() for root in roots] == tree["roots_by_size"]


def test_published_inclusion_proofs(vectors):
    for case in vectors["inclusion"]["cases"]:
        leaf, root, proof = decoded(case, "leafHash", "root")
        assert merkle.is_included(leaf, case["leafIdx"], case["treeSize"], proof, root) != case["wantErr"], (
            case
        )


def test_published_consistency_proofs(vectors):
    wrong = []
    for case in vectors["consistency"]["cases"]:
        old, new, proof = decoded(case, "root1", "root2")
        if is_consistent(case["size1"], old, case["size2"], new, proof) == case["wantErr"]:
            wrong.append(case)
    assert wrong == []


def test_published_signed_notes(vectors):
    for case in vectors["signed_notes"]:
        for text in case["vkeys"]:
            key = VerifierKey.parse(text)
            assert str(key) == text
            assert open_note(case["note"], key) == case["note"].rpartition("\n\n")[0] + "\n"
            with pytest.raises(ProofError):
                open_note("x" + case["note"], key)


def split(leaves):
    return 1 << (len(leaves) - 1).bit_length() - 1


def root_of(leaves):
    k = len(leaves) > 1 and split(leaves)
    return merkle.node_hash(root_of(leaves[:k]), root_of(leaves[k:])) if k else leaves[0]


def path(m, leaves):
    if len(leaves) == 1:
        return []
    k = split(leaves)
    return (
        [*path(m, leaves[:k]), root_of(leaves[k:])]
        if m < k
        else [*path(m - k, leaves[k:]), root_of(leaves[:k])]
    )


def subproof(m, leaves, whole):
    if m == len(leaves):
        return [] if whole else [root_of(leaves)]
    k = split(leaves)
    if m <= k:
        return [*subproof(m, leaves[:k], whole), root_of(leaves[k:])]
    return [*subproof(m - k, leaves[k:], False), root_of(leaves[:k])]


def test_proofs_from_stored_hashes_are_those_that_rfc_6962_defines():
    leaves, edge = [merkle.leaf_hash(bytes([n])) for n in range(35)], merkle.Edge()
    stored = {index: edge.append(leaf) for index, leaf in enumerate(leaves)}
    for size in range(1, len(leaves) + 1):
        tree, root = leaves[:size], root_of(leaves[:size])
        assert merkle.Edge(size, stored).root == root
        for m in range(size):
            inclusion = [merkle.span_root(span, stored) for span in merkle.inclusion_spans(m, size)]
            consistency = [merkle.span_root(span, stored) for span in merkle.consistency_spans(m + 1, size)]
            assert (inclusion, consistency) == (path(m, tree), subproof(m + 1, tree, True))
            assert merkle.is_included(leaves[m], m, size, inclusion, root)
            assert is_consistent(m + 1, root_of(tree[: m + 1]), size, root, consistency)
            assert not is_consistent(m + 1, merkle.leaf_hash(b"other"), size, root, consistency)
