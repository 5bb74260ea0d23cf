from django.utils.html import escape

from rounds.cases import services
from rounds.cases.services import add_note
from rounds.models import Import, Refusal
from rounds.tests.cases.steps import basis, case_path, correct, dispute, set_limit, status_path
from rounds.tests.support import a_round, record, send

HOSTILE = """=1+1"'><script>alert(1)</script>{{x}}{0}%(x)s"""


def test_names_and_messages_stay_text_on_every_page(auditor, client_of, source, ann):
    hand = {"player": HOSTILE, "display_name": f"{HOSTILE}!", "claimed_type": HOSTILE, "paid": -20}
    worked, flagged = (record(source, a_round(f"{HOSTILE}{n}", table=HOSTILE, bob=hand)).id for n in "12")
    send(source, a_round(HOSTILE, table=HOSTILE, bob={"cards": HOSTILE}))
    imported = Import.objects.create(source=source, name=HOSTILE, digest="0", by=f"key:{HOSTILE}")
    player = client_of("bo", players=[HOSTILE])
    dispute_form = player.get(f"/rounds/{worked}/dispute/")
    upheld, _open = (dispute(each, HOSTILE, HOSTILE) for each in (worked, flagged))
    add_note(round_id=worked, text=HOSTILE, actor=ann)
    services.decide("accept", round_id=worked, reason=HOSTILE, basis=basis(worked), actor=ann)
    correction = correct(worked, ann, reason=HOSTILE, dispute_id=upheld.pk)
    set_limit(0)
    correct(worked, ann, "void", HOSTILE)
    services.decide("decline", round_id=worked, reason=HOSTILE, basis=basis(worked), actor=ann)
    correct(worked, ann, "void", HOSTILE)

    lists = ("round", "flaggedround", "dispute", "proposal", "correction", "refusal", "import")
    pages = [
        dispute_form,
        *(player.get(path) for path in ("/disputes/", status_path(upheld), f"/rounds/{worked}/")),
        *(auditor.get(f"/admin/rounds/{name}/") for name in lists),
        *(auditor.get(case_path(each)) for each in (worked, flagged)),
        auditor.get("/admin/rounds/round/", {"q": HOSTILE, "since": HOSTILE, "source": HOSTILE}),
        auditor.get(f"/admin/rounds/refusal/{Refusal.objects.get().pk}/change/"),
        auditor.get(f"/admin/rounds/import/{imported.pk}/change/"),
        auditor.post("/admin/rounds/round/", {"action": "void", "_selected_action": [worked, flagged]}),
        auditor.post(
            "/admin/rounds/correction/", {"action": "mark_applied", "_selected_action": correction.pk}
        ),
        auditor.post(case_path(flagged), {"action": "adjust", "basis": basis(flagged), "seat_2": HOSTILE}),
        auditor.post(
            case_path(flagged), {"action": "reject", "basis": basis(flagged), "reason": HOSTILE}, follow=True
        ),
    ]
    for page in pages:
        where = page.request["PATH_INFO"]
        assert escape(HOSTILE) in page.text, where
        assert "<script>alert" not in page.text, where
        assert "&amp;lt;" not in page.text, where
