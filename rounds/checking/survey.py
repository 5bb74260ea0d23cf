"""The first pass over a log whose rules, and perhaps whose layout and codes, are unknown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from rounds.checking.diagnosis.diagnose import RuleFinder
from rounds.checking.diagnosis.observations import Observation
from rounds.checking.inference.cards import Numbering, cards_in, numberings
from rounds.checking.inference.codes import BaseCounter, TypeCodeCounter, numbering_fit
from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.core.profile import Profile
from rounds.core.staging import Staging
from rounds.reading.assembler import FileRound
from rounds.reading.files import FileReader
from rounds.reading.options import Reading
from rounds.reading.packing import Member
from rounds.reading.stop import Stop
from rules import RulesError, RuleSet, format_amount
from rules.engine.amounts import POINT
from rules.engine.bettors import BettorReaders
from rules.engine.claims import ANY_NIU, COMMON_CODES, TypeCodes, code_of
from rules.engine.hand_types import BY_KEY, KEYS
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.engine.options import MOST_BET_KINDS
from rules.engine.reading import FieldReader, FieldReaders
from rules.engine.values import is_scalar, read_text

ROUNDS_FOR_CARDS = 400
ROUNDS_BETWEEN_REPORTS = 500

# Takes the name of a phase, and how much of it is done, from 0 to 1.
ShowProgress = Callable[[str, float], object]


@dataclass(frozen=True)
class _OpenConventions(Conventions):
    """Keeps each claimed type as it is written, since what it means is not known yet."""

    # If it is a list, the cards are not read, and are put in it as they are written.
    cards_seen: list[object] | None = field(default=None, compare=False)
    # The kinds of bet that have been met, as the rules' `bet_kinds` takes them.
    kinds_seen: dict[str, dict[str, int]] = field(default_factory=dict, compare=False)

    @cached_property
    def hand_readers(self) -> FieldReaders:
        readers = {**super().hand_readers, "claimed_type": FieldReader(_claim_as_written)}
        return (
            readers
            if self.cards_seen is None
            else readers | {"cards": FieldReader(self._note, repeats=False)}
        )

    @cached_property
    def bettor_readers(self) -> BettorReaders:
        readers = super().bettor_readers
        return readers._replace(bet={**readers.bet, "kind": FieldReader(self._note_kind)})

    def named_rules(self, rules: object, exported_options: object) -> NamedRules:
        """A name that only some other database knows is as good as none."""
        with suppress(RulesError):
            return super().named_rules(rules, exported_options)
        return self.rules

    def _note_kind(self, written: object) -> str:
        if len(self.kinds_seen) < MOST_BET_KINDS:
            self.kinds_seen.setdefault(read_text(written), {})
        return read_text(written)

    def _note(self, cards: object) -> None:
        assert self.cards_seen is not None
        self.cards_seen.append(cards)
        raise RulesError("bad_card", Message("This is required, but missing or empty."))


def _claim_as_written(claim: object) -> str:
    return read_text(str(claim)) if is_scalar(claim) else "?"


class Survey:
    """Call `read` once.

    Then `profile` has all that was learnt, and `rounds` gives the rounds as it reads them.
    """

    def __init__(
        self, reading: Reading, staging: Staging[tuple[Draft | Refused, int, bool]], *, own_rules: bool
    ) -> None:
        """With `own_rules`, a round that names its rules is left to them, and says nothing of the others'."""
        self._reading, self._staging, self._own_rules = reading, staging, own_rules
        self.finder = RuleFinder()
        # How many rounds there are, and how many of them name rules of their own.
        self.count = self.named_rules = 0
        # The options that were worked out, and the name of the shipped profile that they add to.
        self.learnt: dict[str, Any] = {}
        self.recognised = ""
        self.skipped = 0
        self.warnings: list[Message] = []
        self._types, self._bases = TypeCodeCounter(), BaseCounter()
        self._kinds: dict[str, dict[str, int]] = {}
        self._codes: TypeCodes = COMMON_CODES
        self._base: int | Mapping[str, int] | None = None
        self._lacks_base = False

    def read(self, files: Sequence[Member], show_progress: ShowProgress) -> None:
        with closing(FileReader(self._reading)) as reader:
            reader.copy(files, lambda share: show_progress("reading", share))
            self.recognised, self.skipped = (
                reader.recognised.name if reader.recognised else "",
                reader.skipped,
            )
            given = reader.conventions.profile
            # A table of bases may lack some tables, so it too is applied only once the others are known.
            lacks_base = not isinstance(given.base, int)
            conventions = self._conventions(reader.conventions, base=POINT if lacks_base else given.base)
            if given.card_codes is None and (numbering := self._find_numbering(reader, conventions)):
                self.learnt["card_codes"] = numbering.option
                conventions = self._conventions(conventions, card_codes=numbering.codes)
            self._conventions_now = conventions
            for file_round, share in reader.rounds():
                self._add(file_round, lacks_base=lacks_base)
                if self.count % ROUNDS_BETWEEN_REPORTS == 0:
                    show_progress("surveying", share)
            self.warnings = [*reader.warnings.messages]
        self._learn_codes(given)

    def rounds(self) -> Iterator[tuple[Draft | Refused, int]]:
        """Each with its line, and with the type codes and the base stake that were worked out."""
        for result, line, lacks_base in self._staging:
            if isinstance(result, Draft):
                base = self._base_at(result.table) if lacks_base else POINT
                result.partial |= base is None
                for hand in result.hands:
                    hand.claimed_type = self._claim(hand.claimed_type)
                    hand.bet = hand.bet and base and hand.bet * base // POINT
            yield result, line

    def mend(self, case: Observation) -> Observation:
        """The same for a round in the sample."""
        base = self._base_at(case.table) if self._lacks_base else POINT
        hands = [
            hand._replace(
                claimed_type=self._claim(hand.claimed_type),
                bet=hand.bet and base and hand.bet * base // POINT,
            )
            for hand in case.hands
        ]
        return case._replace(hands=hands, partial=case.partial or base is None)

    def _conventions(
        self, conventions: Conventions, *, has_banker: bool = True, **options: Any
    ) -> _OpenConventions:
        """With rules that refuse nothing which some rules allow."""
        rules = {"base": "classic" if has_banker else "showdown", "jokers": "wild", "bet_kinds": self._kinds}
        profile = replace(conventions.profile, **options)
        return _OpenConventions(
            NamedRules.of(RuleSet(rules)),
            conventions.find_rules,
            False,
            conventions.zone,
            profile,
            None,
            self._kinds,
        )

    def _find_numbering(self, reader: FileReader, conventions: _OpenConventions) -> Numbering | None:
        first = [file_round for file_round, _share in islice(reader.rounds(), ROUNDS_FOR_CARDS)]
        listening = replace(conventions, cards_seen=[])
        for file_round in first:
            with suppress(Stop):
                file_round.read(listening)
        candidates = [
            found
            for found in numberings(filter(None, map(cards_in, listening.cards_seen or ())))
            if found.codes
        ]

        def fit(numbering: Numbering) -> float:
            trying = [
                self._conventions(conventions, has_banker=play, card_codes=numbering.codes)
                for play in (True, False)
            ]
            results = (file_round.read(other) for file_round in first for other in trying)
            return numbering_fit([result for result in results if isinstance(result, Draft)])

        return max(candidates, key=fit, default=None) if len(candidates) != 1 else candidates[0]

    def _add(self, file_round: FileRound, *, lacks_base: bool) -> None:
        result = self._read_round(file_round)
        result.raw, lacks_base = None, lacks_base and file_round.used_base
        self.count += 1
        if isinstance(result, Refused):
            result.early = None
        else:
            for hand in result.hands:
                if (
                    hand.claimed_type
                    and (code := code_of(hand.claimed_type)) not in BY_KEY
                    and code != ANY_NIU
                ):
                    self._types.add(code, hand.cards)
            if lacks_base:
                self._lacks_base = True
                self._bases.add(result)
            result.rules_named &= self._own_rules and result.rules is not self._conventions_now.rules
            self.named_rules += result.rules_named
            if not result.rules_named:
                self.finder.add(Observation.of(result))
        self._staging.append((result, file_round.line, lacks_base))

    def _read_round(self, file_round: FileRound) -> Draft | Refused:
        """A round that wants another way of playing, or a new kind of bet, is read again with it."""
        conventions = self._conventions_now
        result = file_round.read(conventions)
        if isinstance(result, Draft):
            return result
        rules = conventions.rules.rule_set
        other_play = any(fault.code == "banker_count" for fault in result.faults)
        if other_play or len(self._kinds) > len(rules.bet_kinds):
            with suppress(RulesError):
                trying = self._conventions(conventions, has_banker=rules.has_banker != other_play)
                if isinstance(again := file_round.read(trying), Draft):
                    self._conventions_now = trying
                    return again
        return result

    def _learn_codes(self, given: Profile) -> None:
        # Where type codes were given, the log may only add to them.
        fixed = given.type_codes if given.type_codes != COMMON_CODES else {}
        found = {code: meaning for code, meaning in self._types.meanings().items() if code not in fixed}
        self._codes = {**given.type_codes, **found}
        if any(given.type_codes.get(code) != meaning for code, meaning in found.items()):
            own = [code for code, meaning in self._codes.items() if COMMON_CODES.get(code) != meaning]
            self.learnt["type_codes"] = {
                str(code): self._codes[code].key
                for code in sorted(own, key=lambda code: (isinstance(code, str), code))
            }
        self._base = self._bases.bases()
        if isinstance(given.base, Mapping):
            worked_out = {table: base for table in self._bases.tables if (base := self._base_at(table))}
            self._base = worked_out | dict(given.base)
        if self._base == given.base:
            return
        if isinstance(self._base, int):
            self.learnt["base"] = _in_points(self._base)
        elif self._base:
            self.learnt["base"] = {table: _in_points(base) for table, base in sorted(self._base.items())}

    def _claim(self, written: str) -> str:
        code = code_of(written)
        return KEYS[self._codes[code]] if code in self._codes else str(code)

    def _base_at(self, table: str) -> int | None:
        return self._base.get(table) if isinstance(self._base, Mapping) else self._base


def _in_points(hundredths: int) -> int | str:
    return format_amount(hundredths) if hundredths % POINT else hundredths // POINT
