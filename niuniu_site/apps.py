"""Two of Django's apps, as `INSTALLED_APPS` names them."""

from django.contrib.admin import apps as admin_apps
from django.contrib.auth import apps as auth_apps
from django.utils.translation import gettext_lazy as _


class StaffAdminConfig(admin_apps.SimpleAdminConfig):
    """`urls.py` loads the screens, so that a command does not wait for them and for the whole API."""

    default = False
    default_site = "niuniu_site.admin_site.StaffSite"


class AccountsConfig(auth_apps.AuthConfig):
    default = False
    verbose_name = _("Accounts")
