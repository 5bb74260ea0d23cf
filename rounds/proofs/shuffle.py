"""The shuffle, version 1. Logged deals are checked against it, so it can never change."""

import hmac
from collections.abc import Sequence
from hashlib import sha256

from rules import Hand
from rules.engine.cards import HAND_SIZE

SEED_SIZE = 32


def commitment_to(server_seed: str) -> str:
    """The SHA-256 of the seed's bytes. Both the seed and the result are hex."""
    return sha256(bytes.fromhex(server_seed)).hexdigest()


def opens(commitment: str, server_seed: str) -> bool:
    """Whether this is the seed, spelled as we write one, that was committed to."""
    try:
        return bytes.fromhex(server_seed).hex() == server_seed and commitment_to(server_seed) == commitment
    except (ValueError, TypeError):
        return False


def deal_hands(server_seed: str, client_seeds: Sequence[str], deck_size: int) -> list[Hand]:
    """One hand for each client seed, in seat order."""
    key = bytes.fromhex(server_seed)
    mix = sha256(b"".join(sha256(seed.encode()).digest() for seed in client_seeds)).digest()
    deck = list(range(deck_size))
    for i in range(deck_size - 1, 0, -1):
        j = int.from_bytes(hmac.digest(key, mix + bytes([i]), "sha256")) % (i + 1)
        deck[i], deck[j] = deck[j], deck[i]
    seats = len(client_seeds)
    return [Hand(deck[seat : seats * HAND_SIZE : seats]) for seat in range(seats)]
