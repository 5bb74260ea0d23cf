from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.api.base import ScopedView
from rounds.queries.receipts import receipt_for


class ProvenEntrySerializer(serializers.Serializer[Any]):
    entry = serializers.CharField(help_text="The entry's bytes, in base64.")
    index = serializers.IntegerField()
    proof = serializers.ListField(
        child=serializers.CharField(), help_text="Base64 hashes, from the leaf upward."
    )


class ReceiptSerializer(ProvenEntrySerializer):
    checkpoint = serializers.CharField(help_text="The signed head that every proof leads to.")
    corrections = ProvenEntrySerializer(many=True)
    deal = ProvenEntrySerializer(required=False, help_text="For a round dealt here: its commitment's entry.")


class Receipt(ScopedView):
    @extend_schema(operation_id="get_receipt", tags=["rounds"], responses=ReceiptSerializer)
    def get(self, request: Request, round_id: int) -> Response:
        """Proof that the round and its corrections are in the signed log. It can be checked offline."""
        return Response(receipt_for(self.scope, round_id))
