"""The route that downloads an export."""

from itertools import chain

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request

from rounds.exports.formats import FORMATS, export
from rounds.history.filters import RoundFilterForm, read_filter
from rounds.web.api import SOURCE, RecordsView
from rules.api.parameters import parameters_of

FILE = OpenApiResponse(
    OpenApiTypes.BINARY, "A stored round on each line in JSONL; otherwise a row for each hand."
)


class Export(RecordsView):
    @extend_schema(
        operation_id="export_rounds",
        tags=["exports"],
        parameters=[
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
            *parameters_of(RoundFilterForm),
            SOURCE,
        ],
        responses={(200, form.media_type.partition(";")[0]): FILE for form in FORMATS.values()},
    )
    def get(self, request: Request, extension: str) -> StreamingHttpResponse:
        """The rounds that you may see, oldest first, as a file that imports again.

        CSV and JSONL are streamed. XLSX is built first, and refuses more rows than one sheet holds.
        """
        if extension not in FORMATS:
            raise Http404
        blocks = export(self.actor, read_filter(request.query_params, ["source"]), extension)
        # Make the first block now, while a failure can still be answered as an error.
        first = next(blocks)
        response = StreamingHttpResponse(chain([first], blocks), content_type=FORMATS[extension].media_type)
        response["Content-Disposition"] = str(content_disposition_header(True, f"rounds.{extension}"))
        response["Cache-Control"] = "private, no-store"
        return response
