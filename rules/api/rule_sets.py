"""The routes under `rule-sets/`."""

from functools import partial

from django import forms
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from rules.api import serializers
from rules.api.lists import list_response
from rules.api.parameters import LIMIT, check_parameters, parameters_of, read_limit
from rules.api.public import PublicView
from rules.paging import paginate
from rules.queries import find_version, known_odds, rule_sets_after
from rules.serializers import rule_set_document


class ListParameters(forms.Form):
    cursor = forms.CharField(required=False)


class VersionParameters(forms.Form):
    version = forms.IntegerField(required=False, min_value=1)
    descriptions = {"version": "By default the newest."}


class RuleSets(PublicView):
    @extend_schema(
        operation_id="list_rule_sets",
        tags=["rules"],
        parameters=[*parameters_of(ListParameters), LIMIT],
        responses=serializers.RuleSetListSerializer,
    )
    def get(self, request: Request) -> Response:
        """The presets, then the newest version of each stored rule set."""
        given = ListParameters(request.query_params)
        check_parameters(given, ["limit"])
        after = given.cleaned_data["cursor"] or None
        page = paginate(partial(rule_sets_after, after), read_limit(request), lambda rules: rules.name)
        odds = known_odds(rules.rule_set for rules in page.rows)
        results = [rule_set_document(rules, odds.get(rules.rule_set)) for rules in page.rows]
        return list_response(request, results, page.next)


class OneRuleSet(PublicView):
    @extend_schema(
        operation_id="get_rule_set",
        tags=["rules"],
        parameters=parameters_of(VersionParameters),
        responses=serializers.RuleSetSerializer,
    )
    def get(self, request: Request, name: str) -> Response:
        """A rule set's options, fingerprint and exact odds."""
        given = VersionParameters(request.query_params)
        check_parameters(given)
        rules = find_version(name, given.cleaned_data["version"])
        if rules is None:
            raise Http404
        return Response(rule_set_document(rules, known_odds([rules.rule_set]).get(rules.rule_set)))
