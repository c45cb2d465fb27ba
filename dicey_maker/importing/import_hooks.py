"""Makes Blender's glTF importer bring back tags, kinds, locks, lights and our extensions."""

import math
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Camera, Light, Object

from ..gamedata import extras, locked, path, prefab_instance, reference, shadow, world
from ..gltf import reading, registry
from ..gltf.document import GENERATOR, LIGHTS
from ..gltf.elements import Json
from ..gltf.targets import LIGHT_UNIT, TARGETS
from ..rules.behaviors import is_number
from ..rules.findings import Findings
from ..rules.refusal import Refusal
from ..rules.wording import listed
from ..scene.storage import stored
from ..scene.transforms import locks
from . import links, maker_files, physics

# Set while our own importer runs, which reports the notes itself.
listener: ContextVar[Findings | None] = ContextVar("listener", default=None)
_TRANSLATED = {*extras.EXTRAS, path.KEY, reference.ID}


class ImportHooks:
    """Blender's glTF add-on calls these methods by name, for one file after another."""

    is_critical = True

    def gather_import_gltf_before_hook(self, gltf: Any) -> None:
        data, heard = gltf.data, listener.get()
        self._findings = Findings() if heard is None else heard
        reading.check_hierarchy([node.children for node in data.nodes or ()], Path(gltf.filename).name)
        self._locked: set[int] = set()
        self._extras: dict[int, Json] = {}
        self._unwanted = maker_files.tidy(data, self._findings) if maker_files.wrote(data) else set()
        self._physics = physics.Translation(data, self._findings)
        self._unwanted |= self._physics.unwanted
        self._in_file = [_without_our_settings(node.extras) for node in data.nodes or ()]
        marks = data.asset.extras if isinstance(data.asset.extras, dict) else {}
        # The first release wrote a spot's blend as the importer reads it.
        maker, _, version = str(data.asset.generator).rpartition(" ")
        self._blends_by_cosine = maker == GENERATOR and version != "0.1.0"
        self._small_world = (
            maker_files.wrote(data) or TARGETS["SMALL_WORLD"].asset_extras.items() <= marks.items()
        )
        for index, node in enumerate(data.nodes or ()):
            self._extras[index] = self._stored_form(index, node)
            # A copy, since the importer keeps notes of its own there.
            node.extras = dict(self._extras[index])
            if node.mesh is not None and node.mesh not in range(len(data.meshes or ())):
                self._findings.add(
                    node.name or f"node {index}", "Its mesh is not in the file, so it is an empty."
                )
                node.mesh = None
        for scene in data.scenes or ():
            # An import adds to the scene, so it does not replace the scene's own properties.
            found = _without_our_settings(scene.extras)
            found.pop(prefab_instance.ABOUT, None)
            world.read(bpy.context.scene, found.pop(world.KEY, None), partial(_view, gltf))
            scene.extras = {key: value for key, value in found.items() if key not in bpy.context.scene}
        for light in _lights(data):
            self._mend(light)
        # Our material without a name stands for none, unless it is what shows the mesh's colors.
        for primitive in (
            each for mesh in data.meshes or () for each in mesh.primitives if maker == GENERATOR
        ):
            if primitive.material is not None and not (
                data.materials[primitive.material].name or "COLOR_0" in primitive.attributes
            ):
                primitive.material = None
        if self._small_world or marks.get(LIGHT_UNIT) == "watt":
            gltf.import_settings = gltf.import_settings | {"export_import_convert_lighting_mode": "COMPAT"}

    def _stored_form(self, index: int, node: Any) -> Json:
        name, found = node.name or f"node {index}", _without_our_settings(node.extras)
        ours = extras.ours(name, found, self._findings)
        if node.extras is not None and not isinstance(node.extras, dict):
            self._findings.add(name, "Its extras are left out, since they are not a JSON object.")
        if stored.STAGE in ours:
            meters = bpy.context.scene.unit_settings.scale_length
            ours[stored.STAGE] = {side: length / meters for side, length in ours[stored.STAGE].items()}
        if ours.pop(locked.KEY, False):
            self._locked.add(index)
        theirs = {key: _widened(value) for key, value in found.items() if key not in _TRANSLATED}
        return theirs | {key: extras.EXTRAS[key].store(value) for key, value in ours.items()}

    def _mend(self, light: Json) -> None:
        if self._small_world and isinstance(light.get("extras"), dict):
            light["extras"].pop("direction", None)
        if isinstance(cone := light.get("spot"), dict) and cone.get("outerConeAngle") == 0:
            cone["outerConeAngle"] = 0.01

    def gather_import_light_after_hook(self, vnode: Any, _obj: Object, light: Light, gltf: Any) -> None:
        index = gltf.data.nodes[vnode.light_node_idx].extensions[LIGHTS]["light"]
        body, meters = _lights(gltf.data)[index], bpy.context.scene.unit_settings.scale_length
        shadow.read(light)
        if is_number(reach := body.get("range")) and reach > 0:
            light.use_custom_distance, light.cutoff_distance = True, reach / meters
        # The importer scales places by the Unit Scale, and neither light nor cameras.
        if light.type != "SUN":
            light.energy /= meters**2
        if light.type == "SPOT" and self._blends_by_cosine:
            inner, outer = (math.cos(body["spot"][f"{side}ConeAngle"]) for side in ("inner", "outer"))
            light.spot_blend = (inner - outer) / (1 - outer)

    def gather_import_camera_after_hook(self, _source: Any, _vnode: Any, camera: Camera, _gltf: Any) -> None:
        for name in ("clip_start", "clip_end", "ortho_scale"):
            setattr(camera, name, getattr(camera, name) / bpy.context.scene.unit_settings.scale_length)

    def gather_import_scene_after_nodes_hook(self, _source: Any, _scene: Any, gltf: Any) -> None:
        """Before the animation, so that it goes to the objects that replace others."""
        unit = 1 / bpy.context.scene.unit_settings.scale_length
        for index, vnode in _made(gltf).items():
            node = gltf.data.nodes[index]
            if (given := self._extras.get(index)) and vnode.type == vnode.Object:
                self._note_changed_extras(vnode.blender_object, given)
            if node.extensions:
                vnode.blender_object = self._read_extensions(vnode.blender_object, node.extensions)
            if path.KEY in self._in_file[index] and not vnode.blender_object.data:
                vnode.blender_object = self._read_path(vnode.blender_object, self._in_file[index][path.KEY])
            if index in self._physics.cubes:
                vnode.blender_object.empty_display_type, vnode.blender_object.empty_display_size = (
                    "CUBE",
                    unit,
                )
            elif index in self._physics.hidden:
                vnode.blender_object.hide_render, vnode.blender_object.display_type = True, "WIRE"
        links.restore({vnode.blender_object: self._in_file[index] for index, vnode in _made(gltf).items()})

    def _read_path(self, obj: Object, body: object) -> Object:
        try:
            return _replace(obj, path.read(obj.name, body))
        except Refusal as refusal:
            self._findings.add(obj, f"{path.KEY} is left out. {refusal}")
            return obj

    def _note_changed_extras(self, obj: Object, given: Json) -> None:
        held = {key: stored.plain(value) for key, value in obj.items()}
        if changed := [key for key, value in given.items() if held.get(key) != value]:
            self._findings.add(obj, f"Blender cannot hold these extras as they are: {listed(changed)}.")

    def gather_import_scene_after_animation_hook(self, _source: Any, _scene: Any, gltf: Any) -> None:
        vnodes = _made(gltf)
        locks.set_locked([vnodes[index].blender_object for index in self._locked & vnodes.keys()], True)
        self._discard(
            [(index, vnodes[index].blender_object) for index in self._unwanted & vnodes.keys()], gltf
        )
        if listener.get() is None:
            for note in self._findings.notes():
                gltf.log.warning(note, popup=True)

    def _read_extensions(self, obj: Object, bodies: Json) -> Object:
        for extension in registry.registered():
            # Where a file has both spellings, the later engine's has the more fields.
            if name := next((name for name in reversed(extension.spellings) if name in bodies), None):
                try:
                    if replacement := extension.read(obj, bodies[name]):
                        if obj.data:
                            self._findings.add(
                                obj, f"Its {obj.type.lower()} is left out, since it is a {name}."
                            )
                        obj = _replace(obj, replacement)
                except Refusal as refusal:
                    self._findings.add(obj, f"{name} is left out. {refusal}")
        return obj

    @staticmethod
    def _discard(unwanted: list[tuple[int, Object]], gltf: Any) -> None:
        """The importer goes on to select what it made, so it must forget these too."""
        indices = {index for index, _ in unwanted}
        if not indices:
            return
        bpy.data.batch_remove([obj for _, obj in unwanted])
        gltf.vnodes = {key: vnode for key, vnode in gltf.vnodes.items() if key not in indices}
        for vnode in gltf.vnodes.values():
            vnode.children = [child for child in vnode.children if child not in indices]
        for scene in gltf.data.scenes or ():
            scene.nodes = [index for index in scene.nodes or () if index not in indices]


def _without_our_settings(found: object) -> Json:
    """No file may set the project folder."""
    items = found.items() if isinstance(found, dict) else ()
    return {key: value for key, value in items if key not in stored.SETTINGS}


def _made(gltf: Any) -> dict[int, Any]:
    """The importer's record of each node that has become an object."""
    return {
        index: vnode
        for index, vnode in gltf.vnodes.items()
        if isinstance(index, int) and getattr(vnode, "blender_object", None)
    }


def _widened(value: Any) -> Any:
    """Blender's whole numbers have 32 bits. Its floats hold those of up to 53 exactly."""
    if isinstance(value, dict):
        return {key: _widened(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_widened, value))
    return float(value) if type(value) is int and 2**31 <= abs(value) <= 2**53 else value


def _lights(data: Any) -> list[Json]:
    return (data.extensions or {}).get(LIGHTS, {}).get("lights", [])


def _replace(old: Object, new: Object) -> Object:
    """An object cannot change its type, so a new one takes over all that the importer set."""
    for name in ("parent", "rotation_mode", "location", "rotation_quaternion", "scale", *locks.PROPERTIES):
        setattr(new, name, getattr(old, name))
    for key, value in old.items():
        new[key] = new.get(key, value)
    name = old.name
    old.user_remap(new)
    bpy.data.objects.remove(old)
    new.name = name
    return new


def _view(gltf: Any, index: int) -> bytes:
    view = gltf.data.buffer_views[index]
    if view.buffer not in gltf.buffers:
        gltf.load_buffer(view.buffer)
    return bytes(gltf.buffers[view.buffer][view.byte_offset or 0 :][: view.byte_length])
