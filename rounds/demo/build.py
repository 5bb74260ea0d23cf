"""Fills an empty database with the demo, through the same services as everything else."""

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.utils import timezone

from rounds.accounts.services import random_password
from rounds.actor import Actor
from rounds.cases.services import decide, mark_applied, open_dispute
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord, Status
from rounds.dealing.services import commit_deal, play_deal
from rounds.demo import history
from rounds.demo.history import VISITOR
from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.ledger.record import record_rounds
from rounds.ledger.safeguards import set_approval_limit
from rounds.models import Player, PlayerAccount, Source
from rounds.models.access import AUDITORS, OPERATORS
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import conventions_of, find_source
from rounds.sources.services import change_source
from rules import RuleSet
from rules.engine.amounts import POINT
from rules.services import add_rules

ACTOR = Actor.of_command("demo")
STAFF = {"auditor": AUDITORS, "auditor2": AUDITORS, "operator": OPERATORS}
ACCOUNTS = ("player", *STAFF, "admin")
RESETTLED = "The payout did not follow the rules. Every net is brought to what is due."
OPEN_DISPUTES = 20
COMPLAINTS = (
    "I don't think this round was settled correctly. Please check it.",
    "这局的输赢好像算错了，麻烦核对一下。",
    "The payout does not match the pay table.",
    "结算的分数和牌型对不上，请帮我查一下。",
)


@transaction.atomic
def build_demo() -> None:
    source = change_source(source=find_source(DEFAULT_SOURCE), timezone="Asia/Shanghai", actor=ACTOR)
    add_rules(name="house", rule_set=RuleSet.from_options(history.HOUSE_RULES), by=ACTOR.by)
    now, conventions = timezone.now(), conventions_of(source)
    rounds = *history.generated_rounds(now), *history.shared_rounds(now), *history.worked_examples(now)
    drafts = [read_round(data, conventions) for data in rounds]
    record_rounds(source=source, drafts=drafts, actor=ACTOR)
    play_deal(deal_id=commit_deal(source=source, actor=ACTOR).id, data=history.dealt_round(now), actor=ACTOR)
    _add_accounts(source)
    _work_cases(source)


def reset_passwords() -> str:
    """Give all the demo's accounts one new password, as the demo has no fixed one."""
    password = random_password()
    for user in User.objects.filter(username__in=ACCOUNTS):
        user.set_password(password)
        user.save(update_fields=["password"])
    return password


def _add_accounts(source: Source) -> None:
    User.objects.create_superuser("admin")
    for name, group in STAFF.items():
        User.objects.create_user(name, is_staff=True).groups.add(Group.objects.get(name=group))
    visitor = Player.objects.get(source=source, name=VISITOR)
    PlayerAccount.objects.create(user=User.objects.create_user("player"), player=visitor)


def _work_cases(source: Source) -> None:
    """Leave some disputes and corrections in every state, and plenty to work on."""
    first, second = (Actor.of_user(User.objects.get(username=name)) for name in ("auditor", "auditor2"))
    # The newest flagged round stays as it is, for the visitor to dispute.
    flagged = _seated_rounds(first, RoundFilter(status=Status.FLAGGED))[:-1]
    mispaid = sorted((record for record in flagged if record.at_stake), key=lambda record: record.at_stake)
    own = next(record for record in mispaid if _complainant(record) == VISITOR)
    mispaid.remove(own)
    fine = _seated_rounds(first, RoundFilter(player=VISITOR, status=Status.OK))

    _decide(own, "resettle", RESETTLED, first, _dispute(own, VISITOR))
    applied = _decide(mispaid[0], "resettle", RESETTLED, first, _dispute(mispaid[0]))
    mark_applied(correction_id=applied, actor=first)
    _decide(fine[-30], "void", "The table lost its connection in the middle of the round.", first)
    _dispute(fine[-20], VISITOR)
    _decide(fine[-20], "withdraw", "A test round that reached the live table's log.", first)
    reason = "The cards were judged and paid by the rules. The replay shows each step."
    _decide(fine[-10], "reject", reason, first, _dispute(fine[-10], VISITOR))
    label_only = next(record for record in flagged if not record.at_stake)
    _decide(label_only, "accept", "Only the label was wrong. The payout was right.", first)

    # From here on, the two largest faults need a second auditor.
    admin = Actor.of_user(User.objects.get(username="admin"))
    set_approval_limit(source=source, limit=mispaid[-2].at_stake - POINT, actor=admin)
    approved, waiting = mispaid[-2:]
    _decide(approved, "resettle", RESETTLED, first, _dispute(approved))
    _decide(approved, "approve", "", second)
    _decide(waiting, "resettle", RESETTLED, first, _dispute(waiting))

    _dispute(fine[-5], VISITOR)
    for record in mispaid[1:OPEN_DISPUTES]:
        _dispute(record)


def _seated_rounds(actor: Actor, wanted: RoundFilter) -> list[RoundRecord]:
    return [record for record in all_rounds(actor, wanted) if not record.boxes]


def _complainant(record: RoundRecord) -> str:
    return max(record.stakes, key=lambda stake: (not stake.robot, stake.shortfall)).player


def _dispute(record: RoundRecord, name: str = "") -> int:
    player = Player.objects.get(source=record.source_id, name=name or _complainant(record))
    message = COMPLAINTS[record.id % len(COMPLAINTS)]
    return open_dispute(round_id=record.id, player="", message=message, actor=Actor.of_player(player)).pk


def _decide(record: RoundRecord, action: str, reason: str, actor: Actor, dispute: int | None = None) -> int:
    return int(decide(action, round_id=record.id, reason=reason, actor=actor, dispute_id=dispute).pk)
