from django.urls import path

from rounds.pages.links.views import open_link

urlpatterns = [path("links/<str:token>/", open_link, name="history_link")]
