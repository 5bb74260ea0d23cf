"""The base of the API's views that need no key or sign-in."""

from rest_framework.views import APIView


class PublicView(APIView):
    """A view that anyone may call. The site's middleware limits anonymous callers by address."""

    authentication_classes = ()
    permission_classes = ()
