from typing import Any

from django import forms
from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from rules import RulesError
from rules.api import shapes
from rules.api.public import PublicView
from rules.documents import rule_set_document
from rules.engine.messages import Message, listing, quote
from rules.queries import find_version, known_odds, rule_sets_after

DEFAULT_LIMIT = 100
LARGEST_LIMIT = 1000


class RuleSets(PublicView):
    @extend_schema(
        operation_id="list_rule_sets",
        tags=["rules"],
        parameters=[
            OpenApiParameter("cursor", description="Taken from `next`."),
            OpenApiParameter(
                "limit", {"type": "integer", "minimum": 1, "maximum": LARGEST_LIMIT, "default": DEFAULT_LIMIT}
            ),
        ],
        responses=shapes.RuleSetListSerializer,
    )
    def get(self, request: Request) -> Response:
        """The presets, then the newest version of each stored rule set."""
        given = _parameters(
            request, cursor=forms.CharField(), limit=forms.IntegerField(min_value=1, max_value=LARGEST_LIMIT)
        )
        limit = given.get("limit", DEFAULT_LIMIT)
        found = rule_sets_after(given.get("cursor"), limit + 1)
        page, following = found[:limit], None
        if len(found) > limit:
            following = replace_query_param(request.build_absolute_uri(), "cursor", page[-1].name)
        odds = known_odds(each.rule_set for each in page)
        return Response(
            {
                "next": following,
                "results": [rule_set_document(each, odds.get(each.rule_set)) for each in page],
            }
        )


class OneRuleSet(PublicView):
    @extend_schema(
        operation_id="get_rule_set",
        tags=["rules"],
        parameters=[
            OpenApiParameter(
                "version", {"type": "integer", "minimum": 1}, description="By default the newest."
            )
        ],
        responses=shapes.RuleSetSerializer,
    )
    def get(self, request: Request, name: str) -> Response:
        """A rule set's options, fingerprint and exact odds."""
        rules = find_version(
            name, _parameters(request, version=forms.IntegerField(min_value=1)).get("version")
        )
        if rules is None:
            raise Http404
        return Response(rule_set_document(rules, known_odds([rules.rule_set]).get(rules.rule_set)))


def _parameters(request: Request, **fields: forms.Field) -> dict[str, Any]:
    """The parameters that are given. One that is unknown or malformed is refused, never ignored."""
    given = {}
    for name, values in request.query_params.lists():
        if name not in fields:
            message = Message(
                "There is no parameter %(name)s. The parameters are %(known)s.",
                name=quote(name),
                known=listing(fields),
            )
            raise RulesError("bad_value", message, quote(name)[1:-1] or None)
        if len(values) > 1:
            raise RulesError("bad_value", Message("%(name)s is given more than once.", name=name), name)
        try:
            if values[0]:
                given[name] = fields[name].clean(values[0])
        except forms.ValidationError as error:
            raise RulesError(
                "bad_value", Message("%(place)s: %(cause)s", place=name, cause=error.messages[0]), name
            ) from None
    return given
