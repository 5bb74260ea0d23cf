from django.urls import path

from rules.pages import calculator, rule_sets

urlpatterns = [
    path("rules/", rule_sets.rule_sets, name="rule-sets"),
    path("rules/<str:name>/", rule_sets.rule_set, name="rule-set"),
    path("calculator/", calculator.calculator, name="calculator"),
]
