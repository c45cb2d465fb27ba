"""Runs an export without writing it, and adds the lint rules."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import bpy

from ..export import exporter
from ..export.cache import memory
from ..export.objects import ExportedObjects
from ..gltf.asset import Asset
from ..gltf.options import ExportOptions
from ..rules.findings import Cause, Fatal, Finding, Findings, Severity, grouped
from ..rules.refusal import Refusal
from ..rules.steps import Steps
from ..scene.data import collection_tree, datablocks
from ..scene.data.dependencies import Uses
from ..scene.storage.settings import settings_of
from . import lint, totals

_FAILS = Cause("export-fails", Severity.ERROR)


@dataclass(frozen=True)
class CheckReport:
    findings: tuple[Finding, ...]
    triangles: int
    materials: int
    texture_bytes: int

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != Severity.INFO]


def check(options: ExportOptions | None = None) -> Steps[CheckReport]:
    """With the scene's own settings, unless others are given. The totals are those of the file."""
    options = options or settings_of(bpy.context.scene).export_options
    rendered = collection_tree.rendered_in_layer(bpy.context.view_layer.layer_collection)
    findings, asset = Findings(), Asset()
    try:
        with suppress(Fatal):
            (asset,) = yield from exporter.build([rendered], options, findings)
            memory.shared.age()
    except Refusal as refusal:
        findings.add(None, str(refusal), _FAILS)
    lint.run(lint.Scope(rendered, ExportedObjects([rendered]).shown, options.engine), findings)
    cards = sorted(_with_objects(grouped(findings)), key=lambda card: list(Severity).index(card.severity))
    return CheckReport(tuple(cards), *totals.of(asset))


def _with_objects(findings: list[Finding]) -> list[Finding]:
    """A subject goes by its type too, since a material can have the name of a light."""
    blocks = (
        {(block.id_type, block.name_full): block for block in datablocks.everything()} if findings else {}
    )
    uses = cache(Uses)

    def objects(finding: Finding) -> tuple[str, ...]:
        subjects = filter(None, (blocks.get(subject[1:]) for subject in finding.subjects))
        users = (
            obj
            for block in subjects
            for obj in ([block] if block.id_type == "OBJECT" else uses().objects_using(block))
        )
        return tuple(dict.fromkeys(obj.name for obj in users))

    return [replace(finding, objects=objects(finding)) for finding in findings]
