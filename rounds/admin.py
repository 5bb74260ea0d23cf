"""Django looks for this module. Importing a feature's screens registers them with the admin."""

import rounds.accounts.admin
import rounds.audit.admin
import rounds.cases.admin.queues
import rounds.cases.admin.rounds
import rounds.imports.admin
import rounds.sources.admin  # noqa: F401
