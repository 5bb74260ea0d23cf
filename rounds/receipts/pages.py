"""Downloads a receipt, and verifies one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from rounds.actor import Actor, Forbidden
from rounds.proofs.checkpoints import VerifierKey
from rounds.proofs.errors import ProofError
from rounds.proofs.receipts import LARGEST_RECEIPT, read_receipt, what_is_not_proven, what_was_checked
from rounds.receipts.queries import Checked, check_receipt, receipt_for
from rounds.web.fields import as_form_error
from rounds.web.pages import signed_in
from rounds.web.wording import bets_of, findings_in, proven_net
from rules import RulesError

TEMPLATE = "rounds/proofs/verify.html"
PLAIN = {"spellcheck": "false", "autocapitalize": "off", "autocomplete": "off"}


class ReceiptForm(forms.Form):
    file = forms.FileField(
        label=_("Receipt file"), required=False, widget=forms.FileInput({"accept": ".json,application/json"})
    )
    receipt = forms.CharField(
        label=_("Or paste the receipt"), required=False, widget=forms.Textarea({"rows": 4, **PLAIN})
    )
    key = forms.CharField(
        label=_("Verifier key (optional)"),
        help_text=_(
            "Leave it empty to use this site's key. A copy that you saved earlier is a stronger check."
        ),
        required=False,
        widget=forms.TextInput(PLAIN),
    )

    def clean_key(self) -> VerifierKey | None:
        with as_form_error():
            return VerifierKey.parse(text) if (text := self.cleaned_data["key"]) else None

    def clean(self) -> None:
        if upload := self.cleaned_data.get("file"):
            self.cleaned_data["receipt"] = upload.read(LARGEST_RECEIPT + 1)
        elif not self.errors and not self.cleaned_data["receipt"]:
            raise forms.ValidationError(_("Choose a receipt file, or paste its text."))


@require_safe
@signed_in
def download(request: HttpRequest, actor: Actor, round_id: int) -> HttpResponse:
    try:
        receipt = receipt_for(actor, round_id, request.GET.get("player", ""))
    except ProofError:
        raise
    except RulesError as error:
        return _back_to_round(request, round_id, error)
    as_file = {"Content-Disposition": f'attachment; filename="receipt-{round_id}.json"'}
    return JsonResponse(receipt, json_dumps_params={"indent": 2}, headers=as_file)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def verify(request: HttpRequest) -> HttpResponse:
    form = ReceiptForm(request.POST, request.FILES) if request.method == "POST" else ReceiptForm()
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            receipt = read_receipt(form.cleaned_data["receipt"])
            context |= _verdict(check_receipt(receipt, form.cleaned_data["key"]))
        except ProofError as error:
            context["problem"] = error
            if error.attr:
                form.add_error(error.attr, str(error))
    return render(request, TEMPLATE, context)


@require_safe
@signed_in
def verify_round(request: HttpRequest, actor: Actor, round_id: int) -> HttpResponse:
    """Verify a round's receipt without having to download it and upload it again."""
    context: dict[str, Any] = {"form": ReceiptForm(), "round_id": round_id}
    try:
        context |= _verdict(check_receipt(receipt_for(actor, round_id), None))
    except ProofError as error:
        context["problem"] = error
    except Forbidden as error:
        return _back_to_round(request, round_id, error)
    return render(request, TEMPLATE, context)


def _back_to_round(request: HttpRequest, round_id: int, why: RulesError) -> HttpResponse:
    messages.error(request, str(why))
    return redirect("round", round_id)


def _verdict(checked: Checked) -> dict[str, Any]:
    verified, record = checked.verified, checked.verified.record
    return {
        "checked": checked,
        "record": record,
        "key": str(verified.key),
        "findings": findings_in(record),
        "hands": [(hand, proven_net(hand, record)) for hand in record.hands],
        "bettors": [(bettor, proven_net(bettor, record), [*bets_of(bettor)]) for bettor in record.bettors],
        "checks": list(what_was_checked(verified)),
        "limits": list(what_is_not_proven(verified)),
    }
