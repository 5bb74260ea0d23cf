from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from rules.engine.named import read_rules_name
from rules.management.base import ProductCommand
from rules.management.rules_option import one_rule_set, read_rules_file
from rules.queries import find_version
from rules.services import add_rules


class Command(ProductCommand):
    help = "Store a rule set. A name that exists gets a new version; recorded rounds keep theirs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("file", type=Path, help="the options, in TOML or JSON")

    def handle(self, *args: Any, name: str, file: Path, **options: Any) -> None:
        before = find_version(read_rules_name(name))
        stored = add_rules(name=name, rule_set=read_rules_file(file, one_rule_set), by="command:add_rules")
        if stored.named == before:
            sentence = _(
                "%(name)s already has these rules, as version %(version)s. Fingerprint: %(fingerprint)s"
            )
        else:
            sentence = _("Stored %(name)s as version %(version)s. Fingerprint: %(fingerprint)s")
        self.stdout.write(
            sentence % {key: getattr(stored, key) for key in ("name", "version", "fingerprint")}
        )
