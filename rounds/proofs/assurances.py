"""In plain words, what a receipt that holds does and does not prove."""

from rounds.proofs.receipts import Verified
from rules.engine.messages import Message


def what_was_checked(verified: Verified) -> list[Message]:
    record = verified.record
    checked = [
        Message("The holder of this key signed the log when its size was %(size)s.", size=verified.head.size),
        Message(
            "This round is entry %(index)s of that log, unchanged to the last byte.", index=record.log_index
        ),
        Message(
            "Judged and settled again from the cards, every hand gets the type and amount that were recorded."
        ),
    ]
    if record.dealt:
        checked.append(
            Message("The server seed matches its commitment, and the seeds deal exactly these cards.")
        )
    if verified.committed_at is not None:
        checked.append(
            Message(
                "The commitment was logged before the round, as entry %(index)s.", index=verified.committed_at
            )
        )
    if record.corrections:
        checked.append(Message("Each correction shown is in the same log, and is about this round."))
    return checked


def what_is_not_proven(verified: Verified) -> list[Message]:
    record = verified.record
    limits = [
        Message("That no correction is missing. One may have been left out, or made since."),
        Message(
            "That the operator could not choose the cards. "
            "Whoever can read the database can read a seed before it is played."
        )
        if record.dealt
        else Message("That the cards were dealt fairly. They are as the game reported them."),
        Message("That any points were paid. The log keeps score, and moves nothing."),
        Message(
            "That everyone is shown the same log. "
            "Keep the receipt: it exposes any later rewrite of what it covers."
        ),
    ]
    if record.unchecked:
        limits.insert(0, Message("That the game paid what was due. The payout was not reported."))
    return limits
