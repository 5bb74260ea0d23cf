from django.contrib.admin import apps


class StaffAdminConfig(apps.AdminConfig):
    """Django's admin, on our own site. It stands in `INSTALLED_APPS` in place of the stock one."""

    default = False
    default_site = "niuniu_site.admin_site.StaffSite"
