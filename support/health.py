from django.db import DatabaseError, InterfaceError
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from recall_site.api.views import ApiView
from recall_site.models import Tenant


class Check(serializers.Serializer):
    ok = serializers.BooleanField()


class Health(serializers.Serializer):
    status = serializers.ChoiceField(["ok", "failing"])
    checks = serializers.DictField(child=Check())


class HealthView(ApiView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(responses={200: Health, 503: Health}, tags=["health"])
    def get(self, request: Request) -> Response:
        """Whether the server can read its database. It needs no key."""
        try:
            Tenant.objects.exists()
        except (DatabaseError, InterfaceError):
            return Response({"status": "failing", "checks": {"database": {"ok": False}}}, status=503)
        return Response({"status": "ok", "checks": {"database": {"ok": True}}})
