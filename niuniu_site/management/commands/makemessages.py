"""Collects the texts to translate."""

from django.core.management.commands import makemessages


class Command(makemessages.Command):
    """Django's own, but it also collects the `Message` templates of the modules that have no Django."""

    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=Message"]
    # A guess from a similar sentence could pass for a translation.
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching"]
