"""The site's routes: its own pages, then those of the two apps."""

from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import include, path
from django.views.i18n import set_language

from niuniu_site import views

admin.autodiscover()
change_password = auth.PasswordChangeView.as_view(template_name="registration/password.html")
password_changed = auth.PasswordChangeDoneView.as_view(template_name="registration/password_done.html")

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
    path("language/", set_language, name="set_language"),
    path("accounts/login/", auth.LoginView.as_view(), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("accounts/password/", change_password, name="password_change"),
    path("accounts/password/done/", password_changed, name="password_change_done"),
    path("admin/", admin.site.urls),
    path("api/schema/", views.ApiSchema.as_view(), name="api-schema"),
    path("api/docs/", views.api_docs, name="api-docs"),
    path("api/v1/", include("rules.api.urls")),
    path("", include("rules.pages.urls")),
    path("", include("rounds.urls")),
]

handler400 = "niuniu_site.errors.bad_request"
handler404 = "niuniu_site.errors.not_found"
handler500 = "niuniu_site.errors.server_error"
