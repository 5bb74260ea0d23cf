from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from rounds.accounts.services import create_key
from rounds.actor import Actor
from rounds.models import ApiKey
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import find_source
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Create an API key and print it alone on standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="what uses it; the log names it as the author of what it writes")
        parser.add_argument("--scope", required=True, choices=ApiKey.Access.values)
        parser.add_argument("--source", default=DEFAULT_SOURCE)

    def handle(self, *args: Any, name: str, scope: str, source: str, **options: Any) -> None:
        actor = Actor.of_command("create_key")
        _key, secret = create_key(source=find_source(source), name=name, scope=scope, actor=actor)
        self.stdout.write(secret)
        self.stderr.write(_("Keep this key: it cannot be shown again."), str)
