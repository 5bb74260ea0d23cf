from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from niuniu_site.management.commands import serve
from rounds.demo.build import build_demo, reset_passwords
from rounds.models import Round


class Command(serve.Command):
    help = "Serve generated history from a data folder of its own, with a sign-in for each role."

    def handle(self, *args: Any, **options: Any) -> None:
        # Records are permanent, so made-up ones must never reach the user's own database.
        if not settings.DEMO:
            self.stop(_("Start the demo with “python manage.py demo” or “niuniu demo”."))
        super().handle(*args, **options)

    def prepare(self, url: str, **options: Any) -> None:
        if not Round.objects.exists():
            self.stderr.write(_("Generating a month of play…"), str)
            build_demo()
        password = reset_passwords()
        roles = {
            "player": _("replays and disputes their own rounds"),
            "auditor": _("works disputes and flagged rounds"),
            "auditor2": _("gives second approvals"),
            "operator": _("imports, deals and manages sources"),
            "admin": _("may do everything"),
        }
        self.say(_("Sign in at %(url)s as any of these:") % {"url": url})
        for name, role in roles.items():
            self.say(f"  {name:<9} {password}  {role}")
        self.say(
            _("The demo lives in %(folder)s. Delete that to start afresh.") % {"folder": settings.DATA_DIR}
        )
