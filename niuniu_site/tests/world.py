"""Every URL of the project, and a site with one of everything for them to show."""

from types import SimpleNamespace

from django.contrib.auth.models import Group
from django.test import Client
from django.urls import get_resolver, reverse

from rounds.accounts.services import create_link
from rounds.actor import Actor
from rounds.audit.services import audit_source, save_result
from rounds.dealing.services import commit_deal
from rounds.imports.services import receive_upload
from rounds.models import ApiKey, HostTable, Player, Refusal
from rounds.sources.services import add_source
from rounds.tests.cases import steps
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record, send
from rules.models import RuleVersion


def routes(patterns, namespace=""):
    """(name, parameters) of every URL. One without a name goes by its pattern."""
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, f"{each.namespace}:" if each.namespace else namespace)
        else:
            yield namespace + (each.name or str(each.pattern)), list(each.pattern.regex.groupindex)


ROUTES = dict(routes(get_resolver().url_patterns))
# Django's own: they only redirect to a URL that is listed, and are behind the admin's sign-in.
ADMIN_REDIRECTS = {"admin:<path:object_id>/", "admin:(?P<url>.*)$"}


def build_world(source, make_user, api_with_key):
    record(source, a_round("R2", bob={"player": "carol"}))
    round_id = record(source, a_mispaid_round()).id
    flagged, _refused = send(source, a_mispaid_round("R3"), a_round("R4", bid=0))
    users = [
        make_user("b", players=["bob"]),
        make_user("c", players=["carol"]),
        make_user("ann", "Auditors"),
        make_user("olga", "Operators"),
        make_user("root"),
    ]
    users[-1].is_superuser = True
    users[-1].save()
    bob, carol, auditor, operator, superuser, linked = clients = [Client() for _ in range(6)]
    for client, user in zip(clients, users, strict=False):
        client.force_login(user)
    link, token = create_link(player=Player.objects.get(name="bob"), actor=OPERATOR)
    linked.get(reverse("history_link", args=[token]), follow=True)
    keys = [api_with_key("read"), api_with_key(), api_with_key(of=add_source(name="club", actor=OPERATOR))]

    ann = Actor.of_user(users[2])
    dispute, correction = steps.dispute(round_id), steps.correct(round_id, ann)
    steps.set_limit(1)
    rows = {
        "rounds_round": round_id,
        "rounds_flaggedround": flagged.record.id,
        "rounds_refusal": Refusal.objects.get().pk,
        "rounds_dispute": dispute.pk,
        "rounds_proposal": steps.correct(flagged.record.id, ann).pk,
        "rounds_correction": correction.pk,
        "rounds_import": steps.an_import(source, 1)[0].pk,
        "rounds_auditrun": save_result(audit_source(source)).pk,
        "rounds_player": link.player_id,
        "rounds_source": source.pk,
        "rounds_apikey": ApiKey.objects.first().pk,
        "rounds_historylink": link.pk,
        "rules_ruleversion": RuleVersion.objects.get().pk,
        "auth_user": users[0].pk,
        "auth_group": Group.objects.first().pk,
    }
    seats = [{"player": name, "bet": "10", "balance": ""} for name in ("alice", "bob")]
    values = {
        "round_id": round_id,
        "dispute_id": dispute.pk,
        "correction_id": correction.pk,
        "deal_id": commit_deal(source=source, actor=OPERATOR).id,
        "source_id": source.pk,
        "table_id": HostTable.objects.create(
            source=source, code="H1", rules="classic", zone="UTC", bank="stays", seats=seats
        ).pk,
        "import_id": rows["rounds_import"],
        "upload_id": receive_upload(source=source, name="log.csv", content=[b"round"], actor=OPERATOR).pk,
        "id": users[0].pk,
        "token": steps.status_path(dispute).split("/")[-2],
        "source": "default",
        "name": "classic",
        "extension": "csv",
        "app_label": "rounds",
    }
    callers = [Client(), bob, linked, carol, auditor, operator, superuser, *keys]
    return SimpleNamespace(callers=callers, superuser=superuser, rows=rows, values=values)


def url_of(name, world):
    row = next((pk for model, pk in world.rows.items() if name.startswith(f"admin:{model}_")), None)
    return reverse(name, kwargs={key: (world.values | {"object_id": row})[key] for key in ROUTES[name]})
