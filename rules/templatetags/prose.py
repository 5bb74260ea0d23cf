"""Names of hand types, lists and runs of sentences, in the active language."""

from collections.abc import Iterable

from django import template
from django.utils.html import conditional_escape
from django.utils.safestring import SafeString, mark_safe

from rules import wording
from rules.engine.messages import join_sentences, listing

register = template.Library()
register.filter(wording.type_name)
register.filter(wording.claim_name)
register.filter("sentences", join_sentences)


@register.filter
def listed(items: Iterable[str]) -> SafeString:
    return mark_safe(str(listing(map(conditional_escape, items))))
