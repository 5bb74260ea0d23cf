"""The API's routes for judging and for rule sets."""

from django.urls import path

from rules.api import judging, rule_sets

urlpatterns = [
    path("classify/", judging.Classify.as_view(), name="api-classify"),
    path("compare/", judging.Compare.as_view(), name="api-compare"),
    path("settle/", judging.Settle.as_view(), name="api-settle"),
    path("rule-sets/", rule_sets.RuleSets.as_view(), name="api-rule-sets"),
    path("rule-sets/<str:name>/", rule_sets.OneRuleSet.as_view(), name="api-rule-set"),
]
