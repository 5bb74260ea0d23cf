"""The routes that need no key: judging without recording, and the rule sets."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from django import forms
from django.http import Http404
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from rules import Hand, RulesError, RuleSet, classify, compare, parse_hand
from rules import serializers as documents
from rules.api import serializers
from rules.api.parameters import LIMIT, check_parameters, list_of, list_response, parameters_of, read_limit
from rules.api.schema import serializer_of
from rules.engine import reading
from rules.engine.card_codes import CardCodes
from rules.engine.classify import check_deck
from rules.engine.errors import Flaw, first_flaw
from rules.engine.messages import Message
from rules.engine.reading import FieldReader, read_fields
from rules.engine.rule_set import CLASSIC
from rules.engine.settle import settle_round
from rules.paging import paginate
from rules.queries import find_version, known_odds, rule_sets_after

BANKER, PLAYER = "AD 2S 3C 5D KH", "4S 5S 8S 9C JH"
# The requests that the OpenAPI document shows, by operation and title.
EXAMPLES: dict[str, dict[str, object]] = {
    "classify": {
        "Chinese names": {"cards": "梅花3方块8方块9黑桃J红桃K"},
        "A server's numbers": {"cards": [2, 20, 6, 26, 44], "card_codes": "byte", "rules": "club"},
    },
    "compare": {"Niu 1 against no niu": {"banker": BANKER, "player": PLAYER}},
    "settle": {
        "With a commission": {
            "rules": {"base": "club", "commission_percent": 5, "commission_from": "winners"},
            "bid": 2,
            "hands": [{"cards": BANKER, "banker": True}, {"cards": PLAYER, "bet": 10}],
        },
        "Shared hands": {
            "hands": [{"cards": BANKER, "banker": True}, {"cards": PLAYER}],
            "bettors": [{"player": "bob", "bets": [{"seat": 2, "bet": 50}]}],
        },
    },
}
_operation = partial(extend_schema, tags=["rules"])
View = TypeVar("View", bound=Callable[..., Response])


def _read_terms(body: Any, flaws: list[Flaw]) -> tuple[RuleSet, CardCodes | None]:
    """The rules that a request names, and its card scheme."""
    if not isinstance(body, Mapping):
        raise RulesError("malformed", Message("The body must be a JSON object."))
    readers = {"rules": FieldReader(_read_rules), "card_codes": reading.table_readers()["card_codes"]}
    fields = read_fields(body, readers, (), flaws)
    return fields.get("rules") or CLASSIC, fields.get("card_codes")


def _read_rules(given: object) -> RuleSet:
    return RuleSet.preset(given.strip()) if isinstance(given, str) else RuleSet.from_options(given)


def _read_hands(body: Any, *names: str) -> tuple[RuleSet, dict[str, Hand]]:
    """The rules, and the cards in each of these fields. Flaws are refused as a recorded round's would be."""
    flaws: list[Flaw] = []
    rules, codes = _read_terms(body, flaws)
    reader = FieldReader(lambda cards: check_deck(parse_hand(cards, codes), rules))
    hands = read_fields(body, dict.fromkeys(names, reader), names, flaws)
    if flaws:
        raise first_flaw(flaws).error
    return rules, hands


def _read_table(body: Any) -> tuple[RuleSet, list[reading.DraftHand], list[reading.DraftBettor] | None, int]:
    """The rules, the hands, any bettors, and the bid."""
    flaws, bettors = list[Flaw](), None
    rules, codes = _read_terms(body, flaws)
    bid = read_fields(body, {"bid": reading.table_readers()["bid"]}, (), flaws).get("bid", 1)
    terms = {"flaws": flaws, "rules": rules, "bid": bid}
    hands = reading.read_hands(
        body.get("hands"), reading.seat_readers(), ("cards",), card_codes=codes, **terms
    )
    if reading.is_shared(body):
        readers = reading.bettor_readers()
        bettors = reading.read_bettors(body["bettors"], readers, hands=hands, named=False, **terms)
    if flaws:
        raise first_flaw(flaws).error
    return rules, hands, bettors, bid


def _judges(name: str, body: Any, answer: Any) -> Callable[[View], View]:
    examples = [OpenApiExample(title, value, request_only=True) for title, value in EXAMPLES[name].items()]
    return _operation(operation_id=name, request=body, responses=serializer_of(answer), examples=examples)


class PublicView(APIView):
    """A view that anyone may call. The site's middleware limits anonymous callers by address."""

    authentication_classes = ()
    permission_classes = ()


class Classify(PublicView):
    @_judges("classify", serializers.ClassifySerializer, documents.ClassificationDocument)
    def post(self, request: Request) -> Response:
        """A hand's type, and the cards that make it."""
        rules, hands = _read_hands(request.data, "cards")
        return Response(documents.hand_document(classify(hands["cards"], rules), rules))


class Compare(PublicView):
    @_judges("compare", serializers.CompareSerializer, documents.DuelDocument)
    def post(self, request: Request) -> Response:
        """Who wins between the banker and one player, and which card or rule decides it."""
        rules, hands = _read_hands(request.data, "banker", "player")
        return Response(documents.duel_document(compare(hands["banker"], hands["player"], rules), rules))


class Settle(PublicView):
    @_judges("settle", serializers.SettleSerializer, documents.SettledTableDocument)
    def post(self, request: Request) -> Response:
        """Each hand's type, outcome and due, and each bettor's due, in the order given. Nothing is stored."""
        rules, hands, bettors, bid = _read_table(request.data)
        bets = None if bettors is None else [bettor.bets for bettor in bettors]
        house = not any(hand.player for hand in hands)
        settlement = settle_round(hands, rules, bid, bets, house=house)
        return Response(documents.settlement_document(settlement, hands, bettors or (), rules))


class ListParameters(forms.Form):
    cursor = forms.CharField(required=False)


class VersionParameters(forms.Form):
    version = forms.IntegerField(required=False, min_value=1)
    descriptions = {"version": "By default the newest."}


class RuleSets(PublicView):
    @_operation(
        operation_id="list_rule_sets",
        parameters=[*parameters_of(ListParameters), LIMIT],
        responses=list_of(serializer_of(documents.RuleSetDocument)),
    )
    def get(self, request: Request) -> Response:
        """The presets, then the newest version of each stored rule set."""
        given = ListParameters(request.query_params)
        check_parameters(given, ["limit"])
        after = given.cleaned_data["cursor"] or None
        page = paginate(partial(rule_sets_after, after), read_limit(request), lambda rules: rules.name)
        odds = known_odds(rules.rule_set for rules in page.rows)
        results = [documents.rule_set_document(rules, odds.get(rules.rule_set)) for rules in page.rows]
        return list_response(request, results, page.next)


class OneRuleSet(PublicView):
    @_operation(
        operation_id="get_rule_set",
        parameters=parameters_of(VersionParameters),
        responses=serializer_of(documents.RuleSetDocument),
    )
    def get(self, request: Request, name: str) -> Response:
        """A rule set's options, fingerprint and exact odds."""
        given = VersionParameters(request.query_params)
        check_parameters(given)
        rules = find_version(name, given.cleaned_data["version"])
        if rules is None:
            raise Http404
        return Response(documents.rule_set_document(rules, known_odds([rules.rule_set]).get(rules.rule_set)))
