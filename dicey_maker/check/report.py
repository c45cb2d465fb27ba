"""Runs an export without writing it, and adds the lint rules."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import bpy

from ..export import exporter
from ..export.cache import memory
from ..export.objects import ExportedObjects
from ..gltf.asset import Asset
from ..gltf.options import ExportOptions
from ..rules import budgets
from ..rules.findings import Cause, Fatal, Finding, Findings, Severity, grouped
from ..rules.refusal import Refusal
from ..rules.steps import Steps
from ..scene.data import collection_tree, datablocks
from ..scene.data.dependencies import Uses
from ..scene.storage.settings import settings_of
from . import lint, totals

_FAILS, _OVER_BUDGET = Cause("export-fails", Severity.ERROR), Cause("over-budget", Severity.ERROR)


@dataclass(frozen=True)
class CheckReport(totals.Totals):
    findings: tuple[Finding, ...]

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != Severity.INFO]


def check(
    options: ExportOptions | None = None, limits: Mapping[str, float] | None = None
) -> Steps[CheckReport]:
    """With the scene's own settings, unless others are given. The totals are those of the file."""
    options = options or settings_of(bpy.context.scene).export_options
    budgets.check(limits := settings_of(bpy.context.scene).budgets | dict(limits or {}))
    rendered = collection_tree.rendered_in_layer(bpy.context.view_layer.layer_collection)
    findings, asset, files = Findings(), Asset(), []
    try:
        with suppress(Fatal):
            (asset,) = yield from exporter.build([rendered], options, findings)
            files = yield from exporter.files_of(asset, Path("check.glb"), options)
            memory.shared.age()
    except Refusal as refusal:
        findings.add(None, str(refusal), _FAILS)
    lint.run(lint.Scope(rendered, ExportedObjects([rendered]).shown, options.engine), findings)
    found = totals.of(asset, sum(file.size for file in files), (obj.name for obj in rendered))
    for _, message in budgets.exceeded(found, limits):
        findings.add(None, message, _OVER_BUDGET)
    cards = sorted(_with_objects(grouped(findings)), key=lambda card: list(Severity).index(card.severity))
    return CheckReport(**vars(found), findings=tuple(cards))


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
