"""What a witness does with the consistency proofs that the site gives out."""

from rounds.proofs.merkle import EMPTY_ROOT, HASH_SIZE, consistency_spans, node_hash


def is_consistent(old, old_root, new, new_root, proof):
    if 0 < old == new:
        return not proof and old_root == new_root
    if not 0 <= old <= new or not _are_hashes(old_root, new_root, *proof):
        return False
    if old == 0:
        return not proof and old_root == EMPTY_ROOT and (new > 0 or new_root == EMPTY_ROOT)
    spans = consistency_spans(old, new)
    if len(spans) != len(proof):
        return False
    steps = list(zip(spans, proof, strict=True))
    # The proof leaves out its starting node when that is the old root itself.
    before = after = steps.pop(0)[1] if spans[0][1] == old else old_root
    for (start, _end), sibling in steps:
        if start < old:
            before, after = node_hash(sibling, before), node_hash(sibling, after)
        else:
            after = node_hash(after, sibling)
    return (before, after) == (old_root, new_root)


def _are_hashes(*hashes):
    return all(len(digest) == HASH_SIZE for digest in hashes)
