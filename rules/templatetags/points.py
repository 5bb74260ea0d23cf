"""Amounts, held in hundredths, as people read them."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from rules.engine.amounts import POINT

register = template.Library()


@register.filter
def points(hundredths: int) -> str:
    """`1,480`, `−9.50`."""
    whole, cents = divmod(abs(hundredths), POINT)
    return f"{'−' if hundredths < 0 else ''}{whole:,}" + (f".{cents:02}" if cents else "")


@register.filter
def signed_points(hundredths: int) -> str:
    return ("+" if hundredths > 0 else "") + points(hundredths)


@register.filter
def gain(hundredths: int) -> SafeString:
    """Signed, and coloured by its sign."""
    tone = "up" if hundredths > 0 else "down" if hundredths < 0 else "level"
    return format_html('<span class="amount {}">{}</span>', tone, signed_points(hundredths))
