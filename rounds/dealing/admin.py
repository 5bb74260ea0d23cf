"""The address of the admin's former form for entering a round by hand."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from rounds.actor import actor_for, require


def record_round(request: HttpRequest) -> HttpResponse:
    require(actor_for(request).is_operator)
    query = {"source": request.GET.get("source"), "like": request.GET.get("after")}
    return redirect(reverse("table", query={name: value for name, value in query.items() if value}))
