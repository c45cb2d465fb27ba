"""Types of behaviour as JSON Schema. What a programmer has added to the schema stays."""

import json
from typing import Any

from . import behaviour_types
from .behaviour_types import Field, Type, Types
from .refusal import Refusal
from .wording import quoted

Schema = dict[str, Any]

_TRIPLE = {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3}
_KINDS: dict[str, Schema] = {
    "INTEGER": {"type": "integer"},
    "NUMBER": {"type": "number"},
    "SWITCH": {"type": "boolean"},
    "TEXT": {"type": "string"},
    "VECTOR": _TRIPLE,
    "COLOR": _TRIPLE | {"format": "color"},
    "CHOICE": {"type": "string"},
    "REFERENCE": {"type": ["object", "null"], "format": "reference"},
}
_FORMERLY = "x-formerly"
_OURS = {key for body in _KINDS.values() for key in body} | {
    "default",
    "minimum",
    "maximum",
    "enum",
    _FORMERLY,
}


def parse(data: bytes) -> Schema:
    try:
        schema = json.loads(data) if data.strip() else {}
        types_in(schema)
    except ValueError as error:
        raise Refusal(f"It is not JSON: {error}.") from error
    except (AttributeError, TypeError, RecursionError) as error:
        raise Refusal(
            'It needs "$defs", with "properties" for each type, and a schema for each of those.'
        ) from error
    return dict(schema)


def types_in(schema: Schema) -> Types:
    types = {}
    for name, body in schema.get("$defs", {}).items():
        fields = {key: _field(key, each) for key, each in body.get("properties", {}).items() if key != "type"}
        types[name] = Type(fields, tuple(map(str, body.get(_FORMERLY, ()))))
        behaviour_types.check(name, types[name])
    return types


def _field(key: str, body: Schema) -> Field:
    by_format = {"color": "COLOR", "reference": "REFERENCE"}.get(body.get("format", ""))
    by_type = next((kind for kind, own in _KINDS.items() if own["type"] == body.get("type")), None)
    if not (kind := "CHOICE" if "enum" in body else by_format or by_type):
        raise Refusal(
            f"{quoted(key)} is no integer, number, boolean, string, enum, array of three or reference."
        )
    lists = (tuple(map(str, body.get(name, ()))) for name in ("enum", _FORMERLY))
    return Field(
        kind, body.get("default"), body.get("minimum"), body.get("maximum"), next(lists), next(lists)
    )


def with_type(schema: Schema, name: str, own: Type, replacing: str) -> Schema:
    defined = dict(schema.get("$defs", {}))
    before = defined.get(replacing, {})
    properties: Schema = {"type": {"const": name}}
    for key, field in own.fields.items():
        known = before.get("properties", {})
        old: Schema = next((known[each] for each in (key, *reversed(field.formerly)) if each in known), {})
        values = {"default": field.start, "minimum": field.minimum, "maximum": field.maximum}
        properties[key] = (
            {name: value for name, value in old.items() if name not in _OURS}
            | _KINDS[field.kind]
            | {name: value for name, value in values.items() if value is not None}
            | {
                name: list(value)
                for name, value in (("enum", field.choices), (_FORMERLY, field.formerly))
                if value
            }
        )
    body = (
        before
        | {"type": "object", "properties": properties}
        | ({_FORMERLY: list(own.formerly)} if own.formerly else {})
    )
    defined = {name if key == replacing else key: value for key, value in defined.items()} | {name: body}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema | {"$defs": defined}
