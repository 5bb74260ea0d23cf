from django.urls import path

from rounds.pages.imports import imports, uploads

urlpatterns = [
    path("imports/", imports.start, name="imports"),
    path("imports/<int:import_id>/", imports.result, name="import"),
    path("imports/<int:import_id>/refused/", imports.refused, name="import-refused"),
    path("imports/uploads/<int:upload_id>/", uploads.upload_page, name="upload"),
]
