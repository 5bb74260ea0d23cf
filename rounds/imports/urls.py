from django.urls import path

from rounds.imports import pages
from rounds.verdicts.report import sample_report

urlpatterns = [
    path("imports/", pages.start, name="imports"),
    path("imports/sample/", sample_report, name="sample-report"),
    path("imports/<int:import_id>/", pages.result, name="import"),
    path("imports/<int:import_id>/refused/", pages.refused, name="import-refused"),
    path("imports/uploads/<int:upload_id>/", pages.upload_page, name="upload"),
]
