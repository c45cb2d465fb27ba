"""Compresses clips, and keeps them and the skins aimed at their nodes."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...gltf import accessors, quantizing
from ...gltf.asset import Asset
from ...gltf.elements import Element, Json, Pointer
from ...gltf.quantizing import Quantized
from ...rules import hierarchy
from ...rules.steps import Progress, Steps
from ..animation.rigging import POINTER
from ..cache.memory import Cache
from .scenery import Rows

# Keys are rounded to this share of a curve's largest value, and places to no more than this many meters.
_SHARE, _STEP = 2.0**-15, 2.0**-13
_COMPRESSING = Progress("Compressing clips", 0.89)


def renumber_and_pack(
    asset: Asset, numbers: Rows, materials: Mapping[bytes, Element], known: Cache
) -> Steps[None]:
    @cache
    def skin(old: Element) -> Element:
        body = old.body()
        return Element("skins", body | {"joints": numbers[body["joints"]].tolist()}, old.name)

    def clip(old: Element) -> Element:
        nodes = known.get(
            ("clip nodes", old.digest),
            lambda: [each["target"].get("node", -1) for each in old.body()["channels"]],
        )
        worn = [materials[link.digest].digest for link in old.links if link.digest in materials]
        return known.get(
            ("packed clip", old.digest, numbers[nodes].tobytes(), *worn),
            lambda: _clip(old, numbers, materials),
        )

    for row, properties in list(asset.nodes.properties.items()):
        if "skin" in properties:
            asset.nodes.set(row, skin=skin(properties["skin"]))
    for index, element in enumerate(asset.loose):
        asset.loose[index] = skin(element) if element.kind == "skins" else clip(element)
        yield _COMPRESSING


def _clip(old: Element, numbers: Rows, materials: Mapping[bytes, Element]) -> Element:
    body, paths = old.body(), {}
    for channel in body["channels"]:
        paths[channel["sampler"]] = (target := channel["target"])["path"]
        if "node" in target:
            target["node"] = int(numbers[target["node"]])
        else:
            element, path = vars(target["extensions"][POINTER]["pointer"]).values()
            target["extensions"][POINTER]["pointer"] = Pointer(materials.get(element.digest, element), path)
    samplers: list[Json] = body["samplers"]
    times = [quantizing.exact(accessors.values(each["input"])) for each in samplers]
    values = [_quantized(accessors.values(each["output"]), paths[at]) for at, each in enumerate(samplers)]
    for sampler, *both in zip(samplers, _accessors(times, bounded=True), _accessors(values)):
        sampler["input"], sampler["output"] = both
    return Element("animations", body, old.name, identity=old.name)


def _quantized(values: NDArray[Any], path: str) -> Quantized:
    if path == "rotation":
        return quantizing.rotations(values)
    step = float(np.abs(values).max()) * _SHARE
    return quantizing.numbers(values, min(step, _STEP) if path == "translation" else step)


def _accessors(curves: list[Quantized], bounded: bool = False) -> list[Element]:
    """Equal curves share an accessor, and those of one type a buffer view."""
    distinct, made = dict(zip(keys := [curve.digest() for curve in curves], curves)), {}
    for alike in hierarchy.children_of(distinct, lambda key: distinct[key].fields).values():
        made.update(zip(alike, quantizing.accessors([distinct[key] for key in alike], bounded=bounded)))
    return [made[key] for key in keys]
