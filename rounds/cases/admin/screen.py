"""The case screen: all the evidence about one round, and every action that may be taken in it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from django.contrib import admin, messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from rounds.actor import Actor, Forbidden, actor_for, require
from rounds.cases import queues
from rounds.cases.actions import ACTIONS, Action, likely_actions
from rounds.cases.admin.forms import DecisionForm, NoteForm, OnBehalfForm
from rounds.cases.admin.lists import applied_badge, case_url, named_amounts
from rounds.cases.case import Case, Preview, damage_to, full_name, notes_on, other_disputes
from rounds.cases.checks import Lapsed
from rounds.cases.queries import CorrectionInRound, inherited_by, status_path
from rounds.cases.services import add_note, mark_applied, open_dispute
from rounds.cases.situation import Situation, declined_before
from rounds.cases.successors import waiting_replacement
from rounds.core.record import RoundRecord, SeatRecord
from rounds.core.settlements import SettlementRecord
from rounds.history.replay import replay_of
from rounds.ledger.damage import RoundDamaged
from rounds.models import Dispute, Round
from rounds.models.corrections import REPLACE
from rounds.proofs.errors import LogUnavailable
from rounds.web.wording import describe_finding, known_house
from rules import RulesError
from rules.engine.messages import printable
from rules.engine.values import LONGEST_NAME

LISTS = {"disputes": "dispute", "flagged": "flaggedround", "approvals": "proposal"}

OTHER_DISPUTES_SHOWN = 10
# A shared round may have thousands of bettors. The others are found by name.
STAKES_SHOWN = 30


@dataclass(frozen=True)
class QueuePosition:
    # Empty for a case that was looked up.
    queue: str
    # The source that the list was narrowed to.
    source: str

    @classmethod
    def of(cls, request: HttpRequest, case: Case) -> Self:
        queue, source = request.GET.get("queue", ""), request.GET.get("source")
        return cls(queue if queue in LISTS else "", case.source.name if source == case.source.name else "")

    @property
    def list_url(self) -> str:
        query = {"source": self.source} if self.source else {}
        return reverse(f"admin:rounds_{LISTS.get(self.queue, 'round')}_changelist", query=query)

    def url(self, round_id: int, dispute_id: int | None = None, bettor: str = "") -> str:
        return case_url(round_id, queue=self.queue, source=self.source, dispute=dispute_id, bettor=bettor)

    def next_url(self, actor: Actor, case: Case, dispute: Dispute | None) -> str | None:
        """The case after this one, by the place that this one had when it was loaded."""
        actor = actor.within(case.source) if self.source else actor
        round_id = None
        if self.queue == "disputes":
            following = queues.next_dispute(actor, dispute.as_sent.pk if dispute else 0)
            return self.url(*following) if following else None
        if self.queue == "flagged":
            round_id = queues.next_flagged(actor, queues.Place(case.record.at_stake, case.record.id))
        elif self.queue == "approvals":
            round_id = queues.next_approval(actor, case.waiting.pk if case.waiting else 0)
        return self.url(round_id) if round_id else None


class CaseScreen:
    def __init__(self, request: HttpRequest, case: Case) -> None:
        self.request, self.case, self.actor = request, case, actor_for(request)
        self.position = QueuePosition.of(request, case)
        self.action = request.POST.get("action", "")
        self.posted: DecisionForm | None = None
        self.note_form = NoteForm(self._data_for("note"), auto_id="note_%s", label_suffix="")
        self.behalf_form = OnBehalfForm(case, self._data_for("dispute"))

    @cached_property
    def dispute(self) -> Dispute | None:
        """The dispute being decided: the one asked for, or else the first undecided one, or the last."""
        disputes = self.case.disputes
        asked = [dispute for dispute in disputes if str(dispute.pk) == self.request.GET.get("dispute")]
        return next(
            iter([*asked, *(dispute for dispute in disputes if not dispute.outcome), *disputes[-1:]]), None
        )

    @property
    def situation(self) -> Situation:
        return Situation(self.case, self.actor, self.dispute, bettor=self.sought)

    @cached_property
    def sought(self) -> str:
        """The name that was typed to find a bettor."""
        return printable(self.request.GET.get("bettor", "").strip())[:LONGEST_NAME]

    @cached_property
    def stakes(self) -> list[SeatRecord]:
        """The stakes on the screen. Where there are bettors, those that bear most on the case come first."""
        record, sought = self.case.record, self.sought.casefold()
        if not record.bettors:
            return list(record.stakes)

        def bearing(stake: SeatRecord) -> tuple[bool, bool, bool, int]:
            found = bool(sought) and sought in full_name(stake).casefold()
            disputes = self.dispute is not None and stake.player_id == self.dispute.player_id
            return disputes, found, stake.has_finding, abs(stake.shortfall)

        return sorted(record.stakes, key=bearing, reverse=True)[:STAKES_SHOWN]

    @cached_property
    def settlements(self) -> list[CorrectionInRound]:
        """The round's own, and after the original those that it took over from earlier records."""
        record = self.case.record
        original, *own = (CorrectionInRound(record, settlement) for settlement in record.settlements)
        return [original, *inherited_by(self.actor, record), *own]

    @property
    def url(self) -> str:
        return self.position.url(self.case.record.id, self.dispute.pk if self.dispute else None, self.sought)

    def respond(self) -> HttpResponse:
        if self.request.method == "POST":
            try:
                if onward := self._decide(ACTIONS[self.action]) if self.action in ACTIONS else self._add():
                    return redirect(onward)
            except (Forbidden, LogUnavailable):
                raise
            except RulesError as error:
                messages.error(self.request, str(error))
        return TemplateResponse(self.request, "admin/cases/case.html", self._context())

    def _decide(self, action: Action) -> str | None:
        """Take the posted action. Returns where to go next, or None to show its form again."""
        require(self.actor.is_auditor or action.open_to_operators)
        lapsed = self.request.POST.get("basis") != str(self.case.basis)
        try:
            self.posted = form = DecisionForm(action, self.situation, self.stakes, self.request.POST)
        except RulesError:
            if not lapsed:
                raise
        if lapsed:
            raise Lapsed
        if not form.is_confirmed():
            return None
        messages.success(self.request, form.take())
        unfinished = self.position.queue == "disputes" and not form.ends_dispute
        if unfinished or not self.position.queue or action.stays:
            return self.url
        return self.position.next_url(self.actor, self.case, self.dispute) or self.position.list_url

    def _open_forms(self) -> dict[Action, DecisionForm]:
        """A form for each action that is open to this person now."""
        forms = {}
        for action in ACTIONS.values():
            with suppress(RulesError):
                posted = self.posted if self.posted and self.posted.action is action else None
                forms[action] = posted or DecisionForm(action, self.situation, self.stakes)
        return forms

    def _add(self) -> str | None:
        """Add a note, a dispute or an applied mark. These decide nothing, so the screen stays here."""
        round_id = self.case.record.id
        if self.action == "note":
            if not self.note_form.is_valid():
                return None
            add_note(round_id=round_id, actor=self.actor, **self.note_form.cleaned_data)
            return f"{self.url}#notes"
        if self.action == "dispute":
            if not self.behalf_form.is_valid():
                return None
            opened = open_dispute(round_id=round_id, actor=self.actor, **self.behalf_form.cleaned_data)
            messages.success(self.request, _("The dispute is open. Give the player its status link."))
            return self.position.url(round_id, opened.pk)
        for _record, correction in self.settlements:
            if correction.id and self.action == f"applied-{correction.id}":
                player = self.request.POST.get("player", "")
                mark_applied(correction_id=correction.id, actor=self.actor, player=player)
                done = _("The entry of %(player)s is marked as applied.") % {"player": player}
                messages.success(self.request, done if player else _("The correction is marked as applied."))
                return self.url
        raise BadRequest

    def _data_for(self, action: str) -> Any:
        return self.request.POST if self.action == action else None

    def _context(self) -> dict[str, Any]:
        case, record, dispute = self.case, self.case.record, self.dispute
        try:
            replay = replay_of(record)
        except RulesError as error:
            # Such a round could not have been recorded, so its rows have been changed.
            raise RoundDamaged(record.id) from error
        forms, findings = self._open_forms(), record.findings
        likeliest = next((action.name for action in likely_actions(self.situation) if action in forms), "")
        return admin.site.each_context(self.request) | {
            "title": _("Round %(ref)s") % {"ref": record.ref},
            "opts": Round._meta,
            "screen": self,
            "case": case,
            "record": record,
            "source": case.source,
            "damage": damage_to(case),
            "findings": [describe_finding(finding) for finding in findings[:STAKES_SHOWN]],
            "more_findings": max(len(findings) - STAKES_SHOWN, 0),
            "hands": [(hand, replay.story_of_seat(hand.seat)) for hand in record.hands],
            "bettors": [
                (stake, replay.story_of_seat(stake.seat)) for stake in self.stakes if stake.role == "bettor"
            ],
            "settlements": [_settlement_context(*listed) for listed in self.settlements],
            **_proposal_context(case),
            "disputes": [
                (
                    listed,
                    self.position.url(record.id, listed.pk),
                    self.request.build_absolute_uri(status_path(listed)),
                )
                for listed in case.disputes
            ],
            "other_disputes": other_disputes(dispute, OTHER_DISPUTES_SHOWN) if dispute else [],
            "notes": notes_on(case),
            "decision_forms": forms.values(),
            "opened": self.action if self.posted else likeliest,
            "played": self.actor.sat_in(record),
            "next_url": self.position.next_url(self.actor, case, dispute),
        }


def _settlement_context(record: RoundRecord, settlement: SettlementRecord) -> dict[str, Any]:
    unmarked = settlement.unmarked
    return {
        "round_id": record.id,
        "settlement": settlement,
        "badge": applied_badge(settlement),
        "entries": named_amounts(record, settlement.entries.items()),
        "house": known_house(settlement, record),
        "unmarked": named_amounts(record, unmarked.items()),
        "players": [
            (stake.player, full_name(stake))
            for stake in record.stakes
            if stake.seat in unmarked and stake.player
        ],
    }


def _proposal_context(case: Case) -> dict[str, Any]:
    proposal = case.waiting
    if proposal is None:
        return {}
    entries = dict(proposal.entries)
    context = {"declined": declined_before(case, proposal.kind, entries)}
    if proposal.kind == REPLACE:
        return {
            **context,
            "proposed_step": _("Replace the round"),
            "plan": waiting_replacement(case, proposal),
        }
    return {**context, "proposed_step": ACTIONS[proposal.kind].title, "proposed": Preview.of(case, entries)}
