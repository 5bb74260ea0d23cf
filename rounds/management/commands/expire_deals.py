from typing import Any

from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.dealing.services import expire_deals
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Expire every unplayed deal. Run it after restoring a copy that the backup command did not make."

    def handle(self, *args: Any, **options: Any) -> None:
        count = expire_deals(actor=Actor.of_command("expire_deals"))
        self.stdout.write(_("Deals expired: %(count)s.") % {"count": count})
