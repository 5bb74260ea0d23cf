"""Works out how a log is read, as far as nobody has said: its layout, its codes and its base stakes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any, NamedTuple, Self

from rounds.checking.diagnosis import base_stakes
from rounds.checking.drafts import Drafts, ShowProgress
from rounds.checking.findings import Findings
from rounds.checking.inference.codes import type_codes
from rounds.checking.inference.layout import NoLayout, work_out_layout
from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.core.profile import Profile
from rounds.core.staging import Spread
from rounds.reading.files import FileReader, records, too_large_a_record
from rounds.reading.options import ReadingOptions
from rounds.reading.packing import Member
from rounds.reading.records import Record
from rounds.reading.stop import Stop
from rules import Hand, RulesError, format_amount
from rules.engine.amounts import POINT
from rules.engine.claims import ANY_NIU, COMMON_CODES, code_of
from rules.engine.hand_types import BY_KEY, KEYS
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.engine.reading import FieldReader, FieldReaders
from rules.engine.values import is_scalar, read_text

# So many rounds show whether a reading is of any use, and are enough to work out a card scheme from.
ROUNDS_TRIED = 400
# One in which more than this share of them report a payout needs no layout to be worked out.
MOSTLY_PAID = 0.5
# A log with more different type codes than this has something else in that field.
MOST_CODES = 200


@dataclass(frozen=True)
class OpenConventions(Conventions):
    """Keeps each claimed type as it is written, since what it means is not known yet."""

    # Whether a round that names its rules is judged under them.
    own_rules: bool = True

    @classmethod
    def of(cls, conventions: Conventions, *, own_rules: bool = True) -> Self:
        given = {each.name: getattr(conventions, each.name) for each in fields(conventions)}
        return replace(cls(**given), doubts={}, own_rules=own_rules)

    @cached_property
    def hand_readers(self) -> FieldReaders:
        as_written = FieldReader(lambda claim: read_text(str(claim)) if is_scalar(claim) else "?")
        return {**super().hand_readers, "claimed_type": as_written}

    def named_rules(self, rules: object, exported_options: object) -> NamedRules | None:
        """A name that only some other database knows is as good as none."""
        try:
            return super().named_rules(rules, exported_options) if self.own_rules else None
        except RulesError:
            return None


class _Trial(NamedTuple):
    """What one way of reading the files makes of their first rounds."""

    reader: FileReader
    stop: Stop | None = None
    # The share of them that it can read, and that then report a payout.
    paid: float = 0
    # As records in our own JSON form, if their cards are numbers in a scheme that is not known.
    numbered: Sequence[Record] = ()

    @property
    def is_hopeless(self) -> bool:
        """Whether it met a limit, or a doubt that is not about the layout. Any other way would too."""
        about_the_layout = "columns", "mapping", "card_codes", None
        return bool(self.stop and (self.stop.attr not in about_the_layout or self.stop.code == "too_long"))


@dataclass
class Learner:
    """Call `reader`, and then `drafts`. Whatever they work out goes into the findings."""

    findings: Findings
    stack: ExitStack
    spread: Spread
    show_progress: ShowProgress

    def reader(self, files: Sequence[Member], reading: ReadingOptions) -> tuple[FileReader, Stop | None]:
        """One that has read the files, or else the one that came furthest, with what stopped it."""
        findings, plain = self.findings, self._try(files, reading)
        if plain.numbered:
            with suppress(NoLayout):
                if codes := work_out_layout(lambda: iter(plain.numbered), {}).options.get("card_codes"):
                    self._learn(card_codes=codes)
                    plain = self._try(files, self._as_learnt(reading))
        if plain.paid > MOSTLY_PAID or plain.is_hopeless or findings.profile.keys() & {"mapping", "roles"}:
            return plain.reader, plain.stop
        self.show_progress("layout", 0)
        before = dict(findings.profile), dict(findings.learnt)
        try:
            layout = work_out_layout(lambda: records(files, reading), findings.profile)
        except NoLayout as error:
            if plain.stop and (plain.stop.attr or plain.reader.sample):
                findings.failure = [*error.steps] if plain.stop.attr else [plain.stop.message, *error.steps]
            findings.choices = error.choices
            return plain.reader, plain.stop
        except Stop as stop:
            return plain.reader, stop if plain.stop else None
        except RulesError as error:
            return plain.reader, Stop(error.message, "columns")
        except MemoryError:
            return plain.reader, too_large_a_record()
        findings.profile.pop("columns", None)
        self._learn(**{name: value for name, value in layout.options.items() if name not in findings.profile})
        reading = replace(reading, chosen=replace(reading.chosen, columns={}))
        other = self._try(files, self._as_learnt(reading))
        if other.paid <= plain.paid and not plain.stop:
            findings.profile, findings.learnt = before
            return plain.reader, None
        findings.layout, findings.choices = layout, layout.choices
        return other.reader, other.stop

    def drafts(self, reader: FileReader, size: int, *, own_rules: bool) -> Drafts:
        """The log's drafts, with the base stakes and the type codes that it turns out to have."""
        conventions = OpenConventions.of(reader.conventions, own_rules=own_rules)
        given = conventions.profile

        def under(base: int | Mapping[str, int] | None) -> closing[Drafts]:
            with_base = replace(conventions, profile=replace(given, base=base))
            return closing(Drafts(reader, with_base, self.show_progress, size))

        base = given.base
        if reader.mapped.gives_base == {False} and not isinstance(base, int):
            with under(POINT) as in_multiples:
                base = self._learn_base(base_stakes(in_multiples), base or {})
        drafts = self.stack.enter_context(under(base))
        drafts.stage()
        self._learn_codes(drafts, given)
        if "timezone" in drafts.doubts:
            cause = Message("The log's times do not say which zone they are in.")
            self.findings.zone, self.findings.unsettled = None, Stop(cause, "timezone")
        if "date_order" in drafts.doubts:
            self.findings.unsettled = Stop(drafts.doubts["date_order"], "date_order", "bad_time")
        return drafts

    def _try(self, files: Sequence[Member], reading: ReadingOptions) -> _Trial:
        reader = self.stack.enter_context(closing(FileReader(reading, self.spread)))
        try:
            reader.copy(files, partial(self.show_progress, "reading"))
            conventions = OpenConventions.of(reader.conventions)
        except Stop as error:
            # The traceback would keep the record that was being read, which may be a whole document.
            return _Trial(reader, error.with_traceback(None))
        first = list(map(reader.file_round, islice(reader.spool.rounds(), ROUNDS_TRIED)))
        results, stop = list[Draft | Refused](), None
        for found in first:
            try:
                results.append(found.read(conventions))
            except Stop as error:
                stop = stop or error
        doubts = [flaw.option for one in results if isinstance(one, Refused) for flaw in one.faults]
        if "card_codes" in (*doubts, stop and stop.attr) and "card_codes" not in self.findings.profile:
            return _Trial(reader, stop, 0, [Record(one.origin, one.line, "", one.data) for one in first])
        paid = sum(
            isinstance(one, Draft) and any(seat.paid is not None for seat in one.seats) for one in results
        )
        return _Trial(reader, stop, 0 if stop else paid / len(first))

    def _as_learnt(self, reading: ReadingOptions) -> ReadingOptions:
        profile = Profile.from_options(self.findings.profile)
        return replace(reading, conventions=replace(reading.conventions, profile=profile))

    def _learn(self, **options: Any) -> None:
        self.findings.learnt |= options
        self.findings.profile |= options

    def _learn_codes(self, drafts: Drafts, given: Profile) -> None:
        claims: defaultdict[int | str, list[Hand]] = defaultdict(list)
        for claim, hands in islice(drafts.claims.items(), MOST_CODES):
            if (code := code_of(claim)) not in BY_KEY and code != ANY_NIU:
                claims[code] += hands
        # Where type codes were given, the log may only add to them.
        fixed = given.type_codes if given.type_codes != COMMON_CODES else {}
        found = {code: meaning for code, meaning in type_codes(claims).items() if code not in fixed}
        codes = {**given.type_codes, **found}
        if codes != given.type_codes:
            own = [code for code, meaning in codes.items() if COMMON_CODES.get(code) != meaning]
            own.sort(key=lambda code: (isinstance(code, str), code))
            self._learn(type_codes={str(code): codes[code].key for code in own})

        @cache
        def meaning(claim: str) -> str:
            return KEYS[codes[code]] if (code := code_of(claim)) in codes else str(code)

        drafts.claim_meanings = meaning

    def _learn_base(self, found: Mapping[str, int], given: Mapping[str, int]) -> int | dict[str, int] | None:
        """A table's base that was given holds. One that all tables share also serves those still to come."""
        bases = {**found, **given}
        if len(set(bases.values())) == 1 and not given:
            self._learn(base=_in_points(base := bases.popitem()[1]))
            return base
        if bases != given:
            self._learn(base={table: _in_points(base) for table, base in sorted(bases.items())})
        return bases or None


def _in_points(hundredths: int) -> int | str:
    return format_amount(hundredths) if hundredths % POINT else hundredths // POINT
