from django.urls import path

from rounds.api.links.views import Links

urlpatterns = [path("links/", Links.as_view(), name="api-links")]
