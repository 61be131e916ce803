"""What the OpenAPI schema says about keys, errors, and the forms of a value that a request may use."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

from recall_site.api.fields import Body
from recall_site.limits import MAX_BODY_BYTES, MAX_REF_LENGTH

PROBLEM_TYPE = "application/problem+json"
REFUSALS = {
    "400": "The request is not valid. `errors` names each bad field.",
    "401": "There is no valid key.",
    "403": "The key has the wrong role.",
    "404": "There is no such record in the key's tenant.",
    "409": "What is stored does not allow it.",
    "413": f"The body is larger than {MAX_BODY_BYTES:,} bytes.",
    "415": "The body is not `application/json`.",
    "429": "The key has sent too many requests. Send the same one again after `Retry-After` seconds.",
    "4XX": "The request was refused for another reason, and changed nothing.",
    "503": "Send the same request again after `Retry-After` seconds.",
}
_RETRY_AFTER = {"Retry-After": {"required": True, "description": "Seconds.", "schema": {"type": "integer"}}}
HEADERS = {
    "401": {"WWW-Authenticate": {"required": True, "schema": {"type": "string"}}},
    "429": _RETRY_AFTER,
    "503": _RETRY_AFTER,
}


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
        problem = {PROBLEM_TYPE: {"schema": self.resolve_serializer(Problem(), direction).ref}}
        responses = super()._get_response_bodies(direction)
        for status in self._refusals():
            if stated := responses.get(status):
                stated["content"] = stated.get("content", {}) | problem
            else:
                headers = {"headers": HEADERS[status]} if status in HEADERS else {}
                responses[status] = {"description": REFUSALS[status], "content": problem, **headers}
        return dict(sorted(responses.items()))

    def _refusals(self) -> list[str]:
        applies = {
            **dict.fromkeys(("401", "403", "429"), bool(self.view.authentication_classes)),
            **dict.fromkeys(("409", "413", "415"), self.method != "GET"),
            "404": "{" in self.path,
        }
        return [status for status in REFUSALS if applies.get(status, True)]

    def _get_parameters(self) -> Any:
        parameters = super()._get_parameters()
        for parameter in parameters:
            schema = parameter["schema"]
            if parameter["in"] == "query":
                # In an address everything is text, and an empty value is the same as none.
                schema.update(schema.pop("anyOf", [{}])[0])
                schema.pop("nullable", None)
                if "enum" in schema:
                    schema["enum"] = [choice for choice in schema["enum"] if choice is not None]
                parameter["allowEmptyValue"] = True
            elif parameter["in"] == "path" and "format" not in schema:
                schema.update(minLength=1, maxLength=MAX_REF_LENGTH)
        return parameters

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)  # type: ignore[no-untyped-call]
        if isinstance(serializer, Body):
            for name, field in serializer.fields.items():
                schema["properties"][name] = _as_accepted(field, schema["properties"][name])
        return schema


def _as_accepted(field: Any, schema: dict[str, Any]) -> dict[str, Any]:
    """Adds what a `Body` takes or refuses beyond its fields' plain types."""
    if isinstance(field, serializers.ListField):
        schema["items"] = _as_accepted(field.child, schema["items"])
    if isinstance(field, serializers.DictField) and "additionalProperties" in schema:
        schema["additionalProperties"] = _as_accepted(field.child, schema["additionalProperties"])
    if isinstance(field, serializers.CharField) and schema.get("type") == "string" and "enum" not in schema:
        # Refs and ids often arrive as numbers.
        text = {name: schema.pop(name) for name in ("type", "maxLength") if name in schema}
        schema["anyOf"] = [text if field.allow_blank else text | {"minLength": 1}, {"type": "integer"}]
    if not field.required:
        if "$ref" in schema:
            schema = {"allOf": [schema]}
        plain = schema.get("anyOf", [schema])[0]
        plain["nullable"] = True
        if "enum" in plain:
            plain["enum"] = [*plain["enum"], None]
    return schema


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "recall_site.api.access.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A key from `recall create_key`."}
