from collections.abc import Mapping
from decimal import Decimal
from json import loads
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from recall_site.limits import MAX_JSON_DEPTH


class BoundedJSONParser(BaseParser):
    """JSON whose numbers stay exact, whose nesting is bounded, and in which no key has two values."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        request = (parser_context or {})["request"]
        too_deep = ParseError(f"The JSON is nested more than {MAX_JSON_DEPTH} levels deep.")
        try:
            # `body` is where Django enforces the size limit.
            data = loads(request._request.body, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=_object)
        except RecursionError:
            raise too_deep from None
        except (ValueError, ArithmeticError) as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None
        if not isinstance(data, dict):
            raise ParseError("The body must be a JSON object.")
        if _is_too_deep(data):
            raise too_deep
        return data


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key[:50]!a} appears twice")
        found[key] = value
    return found


def _is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_JSON_DEPTH):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True
