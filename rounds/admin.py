"""Django looks for this module. Importing a feature's screens registers them with the admin."""

import rounds.accounts.admin.credentials
import rounds.accounts.admin.players
import rounds.accounts.admin.users
import rounds.audit.admin
import rounds.cases.admin.queues
import rounds.cases.admin.rounds
import rounds.imports.admin
import rounds.sources.admin  # noqa: F401
