from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.management.reading_options import add_profile_option, read_profile, resolve_schedule
from rounds.sources.services import add_source
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Add a source: one game server or club, with players, keys and a log of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--timezone", default="", help="such as Asia/Shanghai")
        parser.add_argument("--rules", default="classic", help="a preset, a stored name or a TOML file")
        add_profile_option(parser)

    def handle(
        self, *args: Any, name: str, timezone: str, rules: str, profile: str | None, **options: Any
    ) -> None:
        actor = Actor.of_command("add_source")
        schedule = resolve_schedule(rules)
        reading = read_profile(profile) if profile else {}
        source = add_source(name=name, timezone=timezone, rules=schedule, profile=reading, actor=actor)
        self.stdout.write(
            _("Added the source %(name)s, playing %(rules)s.")
            % {"name": source.name, "rules": schedule.default}
        )
        if not timezone:
            self.stderr.write(_("It has no time zone yet, so every time it is sent needs an offset."), str)
