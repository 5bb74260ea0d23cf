from rest_framework.throttling import AnonRateThrottle
from rest_framework.views import APIView


class PublicView(APIView):
    """Open to anyone, and so limited by address."""

    authentication_classes = ()
    permission_classes = ()
    throttle_classes = [AnonRateThrottle]
