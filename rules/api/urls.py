"""The API's routes for judging and for rule sets."""

from django.urls import path

from rules.api import views

urlpatterns = [
    path("classify/", views.Classify.as_view(), name="api-classify"),
    path("compare/", views.Compare.as_view(), name="api-compare"),
    path("settle/", views.Settle.as_view(), name="api-settle"),
    path("rule-sets/", views.RuleSets.as_view(), name="api-rule-sets"),
    path("rule-sets/<str:name>/", views.OneRuleSet.as_view(), name="api-rule-set"),
]
