from django.urls import path

from rounds.api.exports.views import Export

urlpatterns = [path("exports/rounds.<str:extension>", Export.as_view(), name="api-export")]
