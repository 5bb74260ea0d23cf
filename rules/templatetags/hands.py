from django import template

from rules import wording

register = template.Library()
register.filter("type_name", wording.type_name)
register.filter("claim_name", wording.claim_name)
