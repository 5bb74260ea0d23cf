"""Fills an empty database with the demo, through the same services as everything else."""

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.utils import timezone

from rounds.accounts.services import random_password
from rounds.actor import Actor
from rounds.core.read_round import read_round
from rounds.dealing.services import commit_deal, play_deal
from rounds.demo import history
from rounds.demo.cases import work_cases
from rounds.ledger.record import record_rounds
from rounds.models import Player, PlayerAccount, Source
from rounds.models.access import AUDITORS, OPERATORS
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import conventions_of
from rounds.sources.services import change_source
from rules import RuleSet
from rules.services import add_rules

ACTOR = Actor.of_command("demo")
STAFF = {"auditor": AUDITORS, "auditor2": AUDITORS, "operator": OPERATORS}
ACCOUNTS = ("player", *STAFF, "admin")


@transaction.atomic
def build_demo() -> None:
    source = change_source(
        source=Source.objects.get(name=DEFAULT_SOURCE), timezone="Asia/Shanghai", actor=ACTOR
    )
    add_rules(name="house", rule_set=RuleSet.from_options(history.HOUSE_RULES), by=ACTOR.by)
    now, conventions = timezone.now(), conventions_of(source)
    rounds = *history.generated_rounds(now), *history.shared_rounds(now), *history.worked_examples(now)
    drafts = [read_round(data, conventions) for data in rounds]
    record_rounds(source=source, drafts=drafts, actor=ACTOR)
    play_deal(deal_id=commit_deal(source=source, actor=ACTOR).id, data=history.dealt_round(now), actor=ACTOR)
    _add_accounts(source)
    work_cases(source)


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
    visitor = Player.objects.get(source=source, name=history.VISITOR)
    PlayerAccount.objects.create(user=User.objects.create_user("player"), player=visitor)
