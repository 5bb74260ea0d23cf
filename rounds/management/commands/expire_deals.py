from typing import Any

from django.utils.translation import gettext as _

from rounds.queries.scope import Scope
from rounds.services.deals import expire_deals
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Expire every unplayed deal. Run it after restoring a copy that the backup command did not make."

    def handle(self, *args: Any, **options: Any) -> None:
        count = expire_deals(actor=Scope.of_command("expire_deals"))
        self.stdout.write(_("Deals expired: %(count)s.") % {"count": count})
