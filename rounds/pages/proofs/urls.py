from django.urls import path

from rounds.pages.proofs import dealer, receipts

urlpatterns = [
    path("verify/", receipts.verify, name="verify"),
    path("rounds/<int:round_id>/receipt/", receipts.download, name="receipt"),
    path("rounds/<int:round_id>/verify/", receipts.verify_round, name="verify-round"),
    path("deal/", dealer.start, name="dealer"),
    path("deal/<int:deal_id>/", dealer.seat, name="deal"),
]
