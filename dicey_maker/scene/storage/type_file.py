"""The file in the project folder that has the types of behavior."""

import json
from functools import lru_cache
from pathlib import Path

import bpy

from ...files.writing import Transaction
from ...rules import behavior_schema, behavior_types
from ...rules.behavior_schema import Schema
from ...rules.behavior_types import Type, Types
from ...rules.refusal import Refusal
from . import changes, project
from .settings import settings_of

NAME = "behaviors.schema.json"
MAX_BYTES = 1 << 20


def _schema(path: Path) -> Schema:
    try:
        with path.open("rb") as stream:
            if len(data := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise Refusal("It is over 1 MB.")
        return _parsed(data)
    except FileNotFoundError:
        return {}
    except (OSError, Refusal) as error:
        raise Refusal(f'Cannot read "{NAME}". {getattr(error, "strerror", error)}') from error


_parsed = lru_cache(1)(behavior_schema.parse)


def read() -> Types:
    """None without a project folder, which the worker never has."""
    folder = hasattr(scene := bpy.context.scene, "dicey") and settings_of(scene).project_folder
    return behavior_schema.types_in(_schema(folder / NAME)) if folder else {}


def write(name: str, own: Type, replacing: str) -> None:
    behavior_types.check(name, own)
    path = project.folder(settings_of(bpy.context.scene).project_dir) / NAME
    schema = behavior_schema.with_type(_schema(path), name, own, replacing)
    with Transaction() as transaction:
        transaction.draft(path).write_text(
            json.dumps(schema, indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
        )
        transaction.commit()
    changes.announce()
