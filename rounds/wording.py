"""Findings in words. They use only the names that the table showed."""

from django.utils.translation import gettext as _

from rounds.records.round import Finding
from rules.templatetags.points import signed_points
from rules.wording import claim_name, type_name


def describe_finding(finding: Finding) -> str:
    hand = finding.hand
    if finding.code == "wrong_type":
        return _("The game called %(player)s's hand “%(claimed)s”, but the rules say %(type)s.") % {
            "player": hand.name,
            "claimed": claim_name(hand.claimed_type),
            "type": type_name(hand.type),
        }
    return _("The game paid %(player)s %(paid)s, but the rules say %(due)s.") % {
        "player": hand.name,
        "paid": signed_points(hand.original),
        "due": signed_points(hand.due),
    }
