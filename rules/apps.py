from django.apps import AppConfig
from django.utils.translation import gettext, gettext_lazy

from rules.engine.messages import translate_with


class RulesConfig(AppConfig):
    name = "rules"
    verbose_name = gettext_lazy("Rules")

    def ready(self) -> None:
        translate_with(gettext)
