"""Sites that add views, routes and templates of their own, as they did in release 1.0."""

import pytest
from django.template import RequestContext, Template
from django.urls import include, path, reverse
from rest_framework.test import APIRequestFactory

from rounds.models import Correction
from rounds.tests.cases.steps import basis, case_of, dispute
from rounds.tests.support import OPERATOR, a_mispaid_round, record

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def mispaid(source):
    return record(source, a_mispaid_round()).id


def test_the_old_groups_of_routes_can_be_included(settings, api, mispaid):
    class Site:
        urlpatterns = [path("v1/", include("rounds.api.urls")), path("us/", include("rounds.pages.urls"))]

    settings.ROOT_URLCONF = Site
    assert api.get(f"/v1/rounds/{mispaid}/").json()["ref"] == "R1"
    assert reverse("round", args=[mispaid]) == f"/us/rounds/{mispaid}/"


def test_a_view_of_ones_own_lists_and_shows(source, mispaid):
    from rounds.api.base import ScopedView
    from rounds.api.disputes.views import DisputeView
    from rounds.services.keys import create_key

    class Sources(ScopedView):
        def get(self, request):
            return self.list_response([each.name for each in self.scope.sources()], self.limit)

    class Latest(DisputeView):
        def get(self, request):
            return self.show(dispute(mispaid).pk)

    _key, secret = create_key(source=source, name="ours", scope="read", actor=OPERATOR)
    request = APIRequestFactory().get("/?limit=7", headers={"Authorization": f"Bearer {secret}"})
    listed = {"results": ["default"], "next": "http://testserver/?cursor=7&limit=7"}
    assert Sources.as_view()(request).data == listed
    assert Latest.as_view()(request).data["player"] == "bob"


def test_a_template_loads_the_old_tags_and_has_a_scope(rf, make_user, source, mispaid):
    request = rf.get("/")
    request.user, request.session = make_user("ann", "Auditors"), {}
    template = Template(
        "{% load dispute_panel proof_panel %}{{ scope.is_staff }} "
        "{% stage_badge 'open' %}{% proof_panel it %}"
    )
    page = template.render(RequestContext(request, {"it": case_of(mispaid).record, "source": source}))
    assert page.startswith('True <span class="badge')
    assert f"/rounds/{mispaid}/receipt/" in page


def test_an_admin_action_acts_on_many(rf, make_user, mispaid):
    from django.contrib.messages.storage.cookie import CookieStorage

    from rounds.admin.cases.many import ManyForm, act_on_many

    data = {"confirm": "", "reason": "A test round.", "seen": f"{mispaid}:{basis(mispaid)}"}
    assert list(ManyForm(data | {"reason": ""}).errors) == ["reason"]
    request = rf.post("/", data)
    request.user, request.session = make_user("ann", "Auditors"), {}
    request._messages = CookieStorage(request)
    action = act_on_many("void", "operate")
    action(None, request, None)
    assert (action.allowed_permissions, Correction.objects.get().kind) == (["operate"], "void")
