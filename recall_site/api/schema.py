"""What the OpenAPI schema says about keys and errors."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class FieldProblem(serializers.Serializer):
    field = serializers.CharField()
    detail = serializers.CharField()


class Problem(serializers.Serializer):
    """RFC 9457 problem details."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="A stable name for the error.")
    detail = serializers.CharField()
    errors = FieldProblem(many=True, required=False)  # type: ignore[assignment]


class ProblemAwareSchema(AutoSchema):
    def _get_response_bodies(self, direction: Any = "response") -> Any:
        problem = {"application/problem+json": {"schema": self.resolve_serializer(Problem(), direction).ref}}
        return {
            **super()._get_response_bodies(direction),
            "4XX": {"description": "The request was refused, and changed nothing.", "content": problem},
            "503": {"description": "Send the same request again after `Retry-After` seconds.", "content": problem},
        }


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "recall_site.api.access.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A key from `recall create_key`."}
