"""Texts of Django's admin that its own Chinese catalogue lacks or words badly.

Nothing imports this: naming them here puts them in our catalogue, which is consulted first.
"""

from django.utils.translation import gettext_noop

gettext_noop("Model name")
gettext_noop("Add link")
gettext_noop("Change or view list link")
gettext_noop("After you’ve created a user, you’ll be able to edit more user options.")
gettext_noop("Select %s to view")
gettext_noop("Select %s to change")
