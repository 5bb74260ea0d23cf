from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from rounds.pages.access import signed_in
from rounds.queries.scope import Scope


@signed_in
def history(request: HttpRequest, scope: Scope) -> HttpResponse:
    return render(request, "base.html")
