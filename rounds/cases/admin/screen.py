"""The case screen: all the evidence about one round, and every action that may be taken in it."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from rounds.actor import Forbidden, actor_for, require
from rounds.cases.actions import ACTIONS, Action, Adjust, Correct, Reopen, ResettleOne, Uphold, Withdraw
from rounds.cases.admin.lists import MOST_NAMED, applied_badge, case_url, named_amounts
from rounds.cases.case import Case, Lapsed
from rounds.cases.queries import CorrectionInRound, corrections_in_rounds, loaded_disputes, status_path
from rounds.cases.queues import next_case
from rounds.cases.replacing import waiting_replacement
from rounds.cases.services import add_note, decide, mark_applied, open_dispute
from rounds.core.record import RoundRecord, SeatRecord, Status
from rounds.core.seats import Stake
from rounds.core.settlements import SettlementRecord
from rounds.history.replay import replay_of
from rounds.ledger.rows import RoundDamaged
from rounds.models import Dispute, Handover, Proposal, Round, RoundState, StaffNote
from rounds.models.corrections import REPLACE
from rounds.models.disputes import Stage
from rounds.proofs.errors import LogUnavailable
from rounds.receipts.queries import receipt_of
from rounds.web.admin import admin_page, reason_field
from rounds.web.fields import AmountField, MessageField
from rounds.web.pages import url_with
from rounds.web.wording import describe_finding, full_name, kind_label, known_house
from rules import RulesError
from rules.engine.messages import printable, quote
from rules.engine.values import LONGEST_NAME

LISTS = {"disputes": "dispute", "flagged": "flaggedround", "approvals": "proposal", "": "round"}
OTHER_DISPUTES_SHOWN = 10
# A shared round may have thousands of bettors. The others are found by name.
STAKES_SHOWN = 30


def reason_fields(action: Action | type[Action], *, private: bool = False) -> dict[str, forms.Field]:
    """The field for a reason, if the action takes one, with a hint that says who will be able to read it."""
    field = reason_field()
    if not action.reason_is_public:
        field.help_text = _("Kept for good. Staff and the game can read it; players cannot.")
    elif private:
        field.help_text = _("Kept for good, and bettors may read it. Name no bettor and no bet to another.")
    return {"reason": field} if action.takes_reason else {}


class Preview:
    """The nets, and the house's, before and after a correction."""

    def __init__(self, record: RoundRecord, entries: Mapping[int, int]) -> None:
        # Every net, or where there are many only those that change.
        self.nets = [
            (full_name(stake), stake.net, change, stake.net + change)
            for stake in record.stakes
            if (change := entries.get(stake.seat, 0)) or len(record.stakes) <= MOST_NAMED
        ]
        self.house_before, self.house_change = record.house, -sum(entries.values())
        self.house_after = self.house_before + self.house_change
        # It is posted with an adjustment, to show that its amounts were previewed.
        self.key = ",".join(f"{seat}:{amount}" for seat, amount in entries.items())


class DecisionForm(forms.Form):
    """One action's form and preview."""

    def __init__(self, action: Action, stakes: Sequence[Stake], data: Any = None) -> None:
        """`stakes` are those on the screen, each of which an adjustment gives a field."""
        initial = {"reason": action.suggested_reason()}
        super().__init__(data, auto_id=f"{action.name}_%s", initial=initial)
        self.action, record, zone = action, action.record, action.case.source.zone
        # The stake of each amount, by the name of its field.
        self.seats = {f"seat_{stake.seat}": stake for stake in stakes if isinstance(action, Adjust)}
        for name, stake in self.seats.items():
            self.fields[name] = AmountField(label=full_name(stake), required=False)
            self.fields[name].widget.attrs = {"placeholder": "0", "autocomplete": "off"}
        if isinstance(action, Uphold) and record.corrections:
            corrections = [
                (made.id, f"{kind_label(made.kind)}, {made.at.astimezone(zone):%Y-%m-%d %H:%M}")
                for made in reversed(record.corrections)
            ]
            self.fields["correction"] = forms.TypedChoiceField(
                label=_("Correction"), choices=corrections, coerce=int
            )
        self.fields |= reason_fields(action, private=record.stakes_are_private)
        self.preview: Preview | None = None
        if isinstance(action, Correct) and (not self.seats or self._read_amounts()):
            self._show(self.action)  # type: ignore[arg-type]

    def _read_amounts(self) -> bool:
        if not self.is_bound or self.errors.keys() & self.seats.keys():
            return False
        amounts = {stake.seat: self.cleaned_data[name] for name, stake in self.seats.items()}
        try:
            self.action = replace(self.action, amounts=amounts)
        except RulesError as error:
            self.add_error(None, str(error))
        return self.action.amounts is not None

    def _show(self, action: Correct) -> None:
        """The offer to uphold comes with the preview, as what the player would get decides its default."""
        self.preview, dispute = Preview(action.record, action.entries), action.dispute
        if dispute and dispute.stage is Stage.OPEN and not isinstance(action, Withdraw):
            label = _("Uphold the dispute of %(player)s with this") % {"player": dispute.player}
            upholds = action.satisfies(dispute)
            self.fields["uphold"] = forms.BooleanField(label=label, required=False, initial=upholds)
            if self.is_bound and not self._is_previewed():
                self.data = {**dict(self.data.items()), "uphold": upholds}
            self.full_clean()

    def _is_previewed(self) -> bool:
        """Whether any amounts in it are the ones that the last page showed."""
        return not self.seats or bool(self.preview and self.data.get("previewed") == self.preview.key)

    def is_confirmed(self) -> bool:
        if self.preview and not self._is_previewed() and self.data.get("previewed"):
            changed = _("Nothing was posted, because an amount changed after the preview. Check it again.")
            self.add_error(None, changed)
        return self._is_previewed() and self.is_valid()

    def take(self) -> str:
        """Take the action of a valid form, and say what was done."""
        given, action = self.cleaned_data, self.action
        dispute = action.dispute if self.preview is None or given.get("uphold") else None
        fact = decide(
            action.name,
            round_id=action.record.id,
            basis=action.case.basis,
            actor=action.actor,
            reason=given.get("reason", ""),
            dispute_id=dispute.pk if dispute else None,
            amounts=action.amounts,
            correction_id=given.get("correction"),
            bettor=action.bettor,
        )
        proposed = _("The correction of round %(ref)s is waiting for a second auditor.")
        return (proposed if isinstance(fact, Proposal) else action.done) % {"ref": action.record.ref}


class NoteForm(forms.Form):
    text = MessageField(label=_("New note"))


class OnBehalfForm(forms.Form):
    def __init__(self, case: Case, data: Any = None) -> None:
        super().__init__(data, auto_id="behalf_%s")
        taken = {None, *(dispute.player_id for dispute in case.disputes)}
        self.players = [
            (one.player, full_name(one)) for one in case.record.stakes if one.player_id not in taken
        ]
        choices = [("", _("Choose a player")), *self.players]
        self.fields["player"] = forms.ChoiceField(label=_("Player"), choices=choices)
        self.fields["message"] = MessageField(label=_("What the player says"))


class CaseScreen:
    def __init__(self, request: HttpRequest, case: Case) -> None:
        self.request, self.case, self.actor, query = request, case, actor_for(request), request.GET
        # The queue that the case was taken from, and the source that its list was narrowed to, if any.
        self.queue = query["queue"] if query.get("queue") in LISTS else ""
        self.source = case.source.name if query.get("source") == case.source.name else ""
        self.list_url = url_with(f"admin:rounds_{LISTS[self.queue]}_changelist", source=self.source)
        # The name that was typed to find a bettor.
        self.sought = printable(query.get("bettor", "").strip())[:LONGEST_NAME]
        # The dispute being decided is the one asked for, or else the first undecided one, or the last.
        asked = [dispute for dispute in case.disputes if str(dispute.pk) == query.get("dispute")]
        undecided = [dispute for dispute in case.disputes if not dispute.outcome]
        self.dispute: Dispute | None = next(iter([*asked, *undecided, *case.disputes[-1:]]), None)
        self.url = self.url_of(case.record.id, self.dispute.pk if self.dispute else None, self.sought)
        self.stakes = list(case.record.stakes)
        if case.record.bettors:
            self.stakes = sorted(self.stakes, key=self._bearing, reverse=True)[:STAKES_SHOWN]
        self.action = request.POST.get("action", "")
        self.posted: DecisionForm | None = None
        self.note_form = NoteForm(self._data_for("note"), auto_id="note_%s")
        self.behalf_form = OnBehalfForm(case, self._data_for("dispute"))

    def url_of(self, round_id: int, dispute_id: int | None = None, bettor: str = "") -> str:
        return case_url(round_id, queue=self.queue, source=self.source, dispute=dispute_id, bettor=bettor)

    def next_url(self) -> str | None:
        actor = self.actor.within(self.case.source) if self.source else self.actor
        following = next_case(actor, self.queue, self.case, self.dispute)
        return self.url_of(*following) if following else None

    def respond(self) -> HttpResponse:
        if self.request.method == "POST":
            try:
                if onward := self._decide(ACTIONS[self.action]) if self.action in ACTIONS else self._add():
                    return redirect(onward)
            except (Forbidden, LogUnavailable):
                raise
            except RulesError as error:
                messages.error(self.request, str(error))
        title = _("Round %(ref)s") % {"ref": self.case.record.ref}
        return admin_page(self.request, "admin/cases/case.html", Round, title=title, **self._context())

    def _bearing(self, stake: SeatRecord) -> tuple[bool, bool, bool, int]:
        """How much a stake bears on the case."""
        disputes = self.dispute is not None and stake.player_id == self.dispute.player_id
        found = bool(self.sought) and self.sought.casefold() in full_name(stake).casefold()
        return disputes, found, stake.has_finding, abs(stake.shortfall)

    def _form(self, action: type[Action], data: Any = None) -> DecisionForm:
        checked = action(self.case, self.actor, self.dispute, bettor=self.sought)
        return DecisionForm(checked, self.stakes, data)

    def _data_for(self, action: str) -> Any:
        return self.request.POST if self.action == action else None

    def _decide(self, action: type[Action]) -> str | None:
        """Take the posted action. Returns where to go next, or None to show its form again."""
        require(self.actor.is_auditor or action.open_to_operators)
        if self.request.POST.get("basis") != str(self.case.basis):
            # If the action is still open, what was typed for it is shown again.
            with suppress(RulesError):
                self.posted = self._form(action, self.request.POST)
            raise Lapsed
        self.posted = form = self._form(action, self.request.POST)
        if not form.is_confirmed():
            return None
        messages.success(self.request, form.take())
        # Whether what put this case in its queue is dealt with.
        if self.queue == "disputes":
            is_done = action.ends_dispute or form.cleaned_data.get("uphold")
        else:
            is_done = self.queue and action not in (Reopen, ResettleOne)
        return (self.next_url() or self.list_url) if is_done else self.url

    def _add(self) -> str | None:
        """Add a note, a dispute or an applied mark. These decide nothing, so the screen stays here."""
        round_id = self.case.record.id
        if self.note_form.is_valid():
            add_note(round_id=round_id, actor=self.actor, **self.note_form.cleaned_data)
            return f"{self.url}#notes"
        if self.behalf_form.is_valid():
            opened = open_dispute(round_id=round_id, actor=self.actor, **self.behalf_form.cleaned_data)
            messages.success(self.request, _("The dispute is open. Give the player its status link."))
            return self.url_of(round_id, opened.pk)
        for _record, correction in self._settlements():
            if correction.id and self.action == f"applied-{correction.id}":
                player = self.request.POST.get("player", "")
                mark_applied(correction_id=correction.id, actor=self.actor, player=player)
                done = _("The entry of %(player)s is marked as applied.") % {"player": quote(player)}
                messages.success(self.request, done if player else _("The correction is marked as applied."))
                return self.url
        if self.note_form.is_bound or self.behalf_form.is_bound:
            return None
        raise BadRequest

    def _settlements(self) -> list[CorrectionInRound]:
        """The round's own, and after the original those still owed that it took over from earlier records."""
        record = self.case.record
        original, *own = ((record, settlement) for settlement in record.settlements)
        handovers = Handover.objects.filter(round=record.id).order_by("correction")
        inherited = corrections_in_rounds(self.actor, [handover.correction_id for handover in handovers])
        return [original, *inherited, *own]

    def _likeliest(self, offered: Collection[str]) -> str:
        """The action that suits the case best. One that ends a round is never suggested."""
        case, dispute = self.case, self.dispute
        wronged, short = dispute and case.wronged(dispute), dispute and case.still_short(dispute)
        suits = {
            "approve": True,
            "resettle_one": self.sought,
            "uphold": wronged and not short,
            "resettle": case.record.status is Status.FLAGGED,
            "reject": not wronged,
            # With an unknown due there may be nothing to resettle, and only the auditor can name the amount.
            "adjust": short,
            "accept": True,
        }
        return next((name for name, suited in suits.items() if suited and name in offered), "")

    def _context(self) -> dict[str, Any]:
        case, record, findings = self.case, self.case.record, self.case.record.findings
        try:
            story_of = replay_of(record).story_of_seat
        except RulesError as error:
            # Such a round could not have been recorded, so its rows have been changed.
            raise RoundDamaged(record.id) from error
        forms = {}
        for name, action in ACTIONS.items():
            with suppress(RulesError):
                forms[name] = self.posted if self.posted and name == self.action else self._form(action)
        # The notes on every record of the round, so that none stays behind when it is replaced.
        records = RoundState.objects.filter(source=case.source, ref=record.ref).values("round")
        others = loaded_disputes().select_related("round").exclude(round__ref=record.ref).order_by("-pk")
        return _proposal_context(case) | {
            "screen": self,
            "case": case,
            "record": record,
            "source": case.source,
            "damage": _damage_to(record),
            "findings": [describe_finding(finding) for finding in findings[:STAKES_SHOWN]],
            "more_findings": len(findings[STAKES_SHOWN:]),
            "hands": [(hand, story_of(hand.seat)) for hand in record.hands],
            "bettors": [(stake, story_of(stake.seat)) for stake in self.stakes if stake.role == "bettor"],
            "settlements": [_settlement_context(*listed) for listed in self._settlements()],
            "disputes": [(one, self.url_of(record.id, one.pk), status_path(one)) for one in case.disputes],
            "other_disputes": self.dispute
            and others.filter(player=self.dispute.player)[:OTHER_DISPUTES_SHOWN],
            "notes": StaffNote.objects.filter(round__in=records).order_by("pk"),
            "decision_forms": forms.values(),
            "opened": self.action if self.posted else self._likeliest(forms),
            "played": self.actor.sat_in(record),
            "next_url": self.next_url(),
        }


def _damage_to(record: RoundRecord) -> str:
    """Why the round's rows cannot be taken as evidence, if they are not what was logged."""
    try:
        receipt_of(record)
    except LogUnavailable as error:
        return str(error)
    return ""


def _settlement_context(record: RoundRecord, settlement: SettlementRecord) -> dict[str, Any]:
    unmarked = settlement.unmarked
    return {
        "round_id": record.id,
        "settlement": settlement,
        "badge": applied_badge(settlement),
        "entries": named_amounts(record, settlement.entries),
        "house": known_house(settlement, record),
        "unmarked": named_amounts(record, unmarked),
        "players": [
            (one.player, full_name(one)) for one in record.stakes if one.seat in unmarked and one.player
        ],
    }


def _proposal_context(case: Case) -> dict[str, Any]:
    if (proposal := case.waiting) is None:
        return {}
    entries = dict(proposal.entries)
    shown: dict[str, Any] = {"declined": case.declined_before(proposal.kind, entries)}
    if proposal.kind == REPLACE:
        return shown | {"proposed_step": _("Replace the round"), "plan": waiting_replacement(case, proposal)}
    return shown | {"proposed_step": ACTIONS[proposal.kind].title, "proposed": Preview(case.record, entries)}
