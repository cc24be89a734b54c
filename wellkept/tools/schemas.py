"""JSON schemas that every client can read: no anyOf, no null and no $ref."""

from typing import Any

_KEPT = ("type", "description", "enum", "default", "required")


def flatten(schema: dict[str, Any], definitions: dict[str, Any] | None = None) -> dict[str, Any]:
    """Of several forms, the first is the one advertised. Titles and bounds go: they cost tokens."""
    definitions = schema.get("$defs", {}) if definitions is None else definitions
    rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf")}
    if "$ref" in schema:
        target = definitions[schema["$ref"].rpartition("/")[2]]
        return flatten(
            {key: value for key, value in target.items() if key != "description"} | rest, definitions
        )
    if "anyOf" in schema:
        return flatten(schema["anyOf"][0] | rest, definitions)
    flat = {key: schema[key] for key in _KEPT if schema.get(key) not in (None, "", [], {})}
    if "items" in schema:
        flat["items"] = flatten(schema["items"], definitions)
    if "properties" in schema:
        flat["properties"] = {
            name: flatten(field, definitions) for name, field in schema["properties"].items()
        }
    return flat
