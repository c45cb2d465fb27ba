"""Types of behavior as JSON Schema. What a programmer has added to the schema stays."""

import json
from typing import Any

from . import behavior_types
from .behavior_types import Field, Type, Types
from .behaviors import is_vector
from .refusal import Refusal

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
_FORMERLY, _DEFINED = "x-formerly", "#/$defs/"
_OURS = {key for body in _KINDS.values() for key in body} | {
    "default",
    "minimum",
    "maximum",
    "enum",
    _FORMERLY,
}
_OURS |= {"exclusiveMinimum", "exclusiveMaximum"}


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
    """A field that the sidebar cannot show is the programmer's, and is left alone."""
    types = {}
    for name, body in schema.get("$defs", {}).items():
        found = {key: _field(_resolved(each, schema)) for key, each in _properties(body, schema).items()}
        fields = {key: field for key, field in found.items() if field and key != "type"}
        types[name] = Type(fields, tuple(map(str, body.get(_FORMERLY, ()))))
        behavior_types.check(name, types[name])
    return types


def _resolved(body: Schema, schema: Schema) -> Schema:
    return {**schema["$defs"].get(body.get("$ref", "").removeprefix(_DEFINED), {}), **body}


def _properties(body: Schema, schema: Schema) -> Schema:
    """With those that it inherits."""
    bases = (_properties(_resolved(base, schema), schema) for base in body.get("allOf", ()))
    return {key: each for found in (*bases, body.get("properties", {})) for key, each in found.items()}


def _kind(body: Schema) -> str | None:
    if "enum" in body:
        return "CHOICE" if all(isinstance(choice, str) for choice in body["enum"]) else None
    if body.get("format") == "reference":
        return "REFERENCE"
    named = [
        each
        for each in (body["type"] if isinstance(body.get("type"), list) else [body.get("type")])
        if each != "null"
    ]
    if named == ["array"]:
        is_triple = all(body.get(key, value) == value for key, value in _TRIPLE.items() if key != "items")
        is_triple &= body.get("items", {}).get("type", "number") == "number"
        return ("COLOR" if body.get("format") == "color" else "VECTOR") if is_triple else None
    return next((kind for kind, own in _KINDS.items() if [own["type"]] == named), None)


def _field(body: Schema) -> Field | None:
    if not (kind := _kind(body)) or (
        kind in ("COLOR", "VECTOR") and not is_vector(body.get("default", [0, 0, 0]))
    ):
        return None
    step = 1 if kind == "INTEGER" else 1e-6
    low, high = (
        body[f"exclusive{name}"] + inward * step if f"exclusive{name}" in body else body.get(name.lower())
        for name, inward in (("Minimum", 1), ("Maximum", -1))
    )
    return Field(
        kind,
        body.get("default"),
        low,
        high,
        tuple(body.get("enum", ())),
        tuple(map(str, body.get(_FORMERLY, ()))),
    )


def _with_name(value: Any, old: str, new: str) -> Any:
    """Each "$ref" follows a type that is renamed."""
    if isinstance(value, dict):
        return {key: _with_name(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_name(item, old, new) for item in value]
    return _DEFINED + new if value == _DEFINED + old else value


def with_type(schema: Schema, name: str, own: Type, replacing: str) -> Schema:
    schema = _with_name(schema, replacing, name)
    defined = dict(schema.get("$defs", {}))
    before = defined.get(replacing, {})
    known = before.get("properties", {})
    theirs = {
        key: each for key, each in known.items() if key != "type" and not _field(_resolved(each, schema))
    }
    properties: Schema = {"type": {"const": name}} | theirs
    for key, field in own.fields.items():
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
    if "required" in before:
        renamed = {
            old: key for key, field in own.fields.items() for old in field.formerly if old not in properties
        }
        required = [key for old in before["required"] if (key := renamed.get(old, old)) in properties]
        before = before | {"required": required}
    body = (
        before
        | {"type": "object", "properties": properties}
        | ({_FORMERLY: list(own.formerly)} if own.formerly else {})
    )
    defined = {name if key == replacing else key: value for key, value in defined.items()} | {name: body}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema | {"$defs": defined}
