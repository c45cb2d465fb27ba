"""An independent glTF reader, which shares no code with the add-on."""

import base64
import io
import json
import struct
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from PIL import Image

from . import node as engines

DTYPES = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
MESHOPT, INSTANCING = "EXT_meshopt_compression", "EXT_mesh_gpu_instancing"
TO_BLENDER = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def compose(node):
    x, y, z, w = np.array(node.get("rotation", [0, 0, 0, 1])) / np.linalg.norm(node.get("rotation", [1]))
    matrix = np.eye(4)
    matrix[:3, :3] = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrix[:3, :3] *= node.get("scale", [1, 1, 1])
    matrix[:3, 3] = node.get("translation", [0, 0, 0])
    return matrix


class Gltf:
    def __init__(self, path):
        self.path = Path(path)
        self.data = data = self.path.read_bytes()
        if data[:4] == b"glTF":
            (length,) = struct.unpack_from("<I", data, 12)
            self.json, self.buffer = json.loads(data[20 : 20 + length]), data[28 + length :]
        else:
            self.json = json.loads(data)
            self.buffer = self._fetch(self.json["buffers"][0]["uri"]) if "buffers" in self.json else b""

    def __getitem__(self, kind):
        return self.json.get(kind, [])

    def _fetch(self, uri):
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return (self.path.parent / unquote(uri)).read_bytes()

    @property
    def names(self):
        return sorted(node.get("name", "") for node in self["nodes"])

    @property
    def lights(self):
        return self.json["extensions"]["KHR_lights_punctual"]["lights"]

    def index(self, name):
        (index,) = (index for index, node in enumerate(self["nodes"]) if node.get("name") == name)
        return index

    def node(self, name):
        return self["nodes"][self.index(name)]

    @cached_property
    def _decoded(self):
        packed = {
            at: view["extensions"][MESHOPT]
            for at, view in enumerate(self["bufferViews"])
            if "extensions" in view
        }
        views = [
            (self.buffer[each.get("byteOffset", 0) :][: each["byteLength"]], each) for each in packed.values()
        ]
        return dict(zip(packed, engines.decode(views))) if packed else {}

    def view(self, index):
        if index in self._decoded:
            return self._decoded[index]
        view = self["bufferViews"][index]
        return memoryview(self.buffer)[view.get("byteOffset", 0) :][: view["byteLength"]]

    def accessor(self, index):
        accessor = self["accessors"][index]
        width, dtype = WIDTHS[accessor["type"]], DTYPES[accessor["componentType"]]
        values = np.zeros((accessor["count"], width), dtype)
        if "bufferView" in accessor:
            view = self.view(accessor["bufferView"])
            stride = self["bufferViews"][accessor["bufferView"]].get("byteStride", values.strides[0])
            values[:] = np.ndarray(
                values.shape, dtype, view, accessor.get("byteOffset", 0), (stride, values.itemsize)
            )
        if sparse := accessor.get("sparse"):
            places = sparse["indices"]
            rows = np.frombuffer(
                self.view(places["bufferView"]), DTYPES[places["componentType"]], sparse["count"]
            )
            values[rows] = np.frombuffer(self.view(sparse["values"]["bufferView"]), dtype).reshape(-1, width)
        return values / np.iinfo(dtype).max if accessor.get("normalized") else values

    def pixels(self, texture_index):
        texture = self["textures"][texture_index]
        image = self["images"][texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]]
        data = self._fetch(image["uri"]) if "uri" in image else self.view(image["bufferView"])
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))

    @cached_property
    def parents(self):
        return {
            child: index for index, node in enumerate(self["nodes"]) for child in node.get("children", ())
        }

    def clip(self, name):
        (found,) = (each for each in self["animations"] if each["name"] == name)
        return found

    def duration(self, clip):
        return max(self["accessors"][sampler["input"]]["max"][0] for sampler in clip["samplers"])

    def sample(self, sampler, time, is_rotation=False):
        times = self.accessor(sampler["input"])[:, 0].astype(float)
        values = self.accessor(sampler["output"]).reshape(len(times), -1).astype(float)
        low = max(times.searchsorted(time, "right") - 1, 0)
        if time <= times[0] or low == len(times) - 1 or sampler.get("interpolation") == "STEP":
            return values[low]
        (a, b), share = values[low : low + 2], (time - times[low]) / (times[low + 1] - times[low])
        if (
            is_rotation
            and (angle := np.arccos(min(abs(a @ b) / np.linalg.norm(a) / np.linalg.norm(b), 1))) > 1e-6
        ):
            return (a * np.sin((1 - share) * angle) + np.sign(a @ b) * b * np.sin(share * angle)) / np.sin(
                angle
            )
        return a + ((b if a @ b >= 0 or not is_rotation else -b) - a) * share

    def posed(self, clips=(), time=0.0):
        """The nodes at a time of some clips that play together."""
        nodes = [dict(node) for node in self["nodes"]]
        for clip in clips:
            for channel in clip["channels"]:
                if (path := channel["target"]["path"]) != "pointer":
                    value = self.sample(clip["samplers"][channel["sampler"]], time, path == "rotation")
                    nodes[channel["target"]["node"]][path] = value.tolist()
        return nodes

    def pointed(self, time):
        """What all the clips give each JSON pointer."""
        return {
            channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"]: self.sample(
                clip["samplers"][channel["sampler"]], time
            ).tolist()
            for clip in self["animations"]
            for channel in clip["channels"]
            if channel["target"]["path"] == "pointer"
        }

    def worlds(self, nodes=None):
        nodes, worlds = nodes or self["nodes"], {}
        pending = [(index, np.eye(4)) for index in self["scenes"][self.json.get("scene", 0)].get("nodes", ())]
        for index, above in pending:
            worlds[index] = above @ compose(nodes[index])
            pending += [(child, worlds[index]) for child in nodes[index].get("children", ())]
        return worlds

    def instances(self, node):
        """The matrix of each time that the node is drawn."""
        found = node.get("extensions", {}).get(INSTANCING, {}).get("attributes", {})
        rows = zip(*map(self.accessor, found.values()))
        return [compose(dict(zip(map(str.lower, found), row))) for row in rows] or [np.eye(4)]

    def objects(self):
        """The name, extras and world matrix of every node and instance."""
        for index, world in self.worlds().items():
            node = self["nodes"][index]
            if about := node.get("extras", {}).get("dt_instances"):
                for name, entry, own in zip(
                    about["names"], about["index"], self.instances(node), strict=True
                ):
                    yield name, about["data"][entry], world @ own
            else:
                yield node.get("name"), node.get("extras", {}), world

    @property
    def draw_calls(self):
        return sum(
            len(self["meshes"][node["mesh"]]["primitives"]) for node in self["nodes"] if "mesh" in node
        )

    def corners(self, nodes=None):
        """For each drawn primitive: its node, its material, and its attributes at each triangle corner."""
        nodes = nodes or self["nodes"]
        worlds = self.worlds(nodes)
        for index, world in (
            (at, above @ own) for at, above in worlds.items() for own in self.instances(nodes[at])
        ):
            node = nodes[index]
            mesh = self["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
            for primitive in mesh["primitives"]:
                values = {name: self.accessor(i).astype(float) for name, i in primitive["attributes"].items()}
                for weight, target in zip(
                    node.get("weights", mesh.get("weights", ())), primitive.get("targets", ())
                ):
                    for name, i in target.items():
                        values[name][:, :3] += weight * self.accessor(i)
                matrices = self._skinning(node, values, worlds) if "skin" in node else world[None]
                values["POSITION"] = (matrices[:, :3, :3] @ values["POSITION"][..., None])[..., 0] + matrices[
                    :, :3, 3
                ]
                normals = (
                    np.linalg.pinv(matrices[:, :3, :3]).transpose(0, 2, 1) @ values["NORMAL"][..., None]
                )[..., 0]
                values["NORMAL"] = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
                order = self.accessor(primitive["indices"]).reshape(-1, 3)
                order = order[:, ::-1] if np.linalg.det(world) < 0 else order
                yield index, primitive.get("material"), {name: rows[order] for name, rows in values.items()}

    def _skinning(self, node, values, worlds):
        skin = self["skins"][node["skin"]]
        binds = self.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        joints = np.array([worlds[joint] for joint in skin["joints"]]) @ binds
        sets = [name[-1] for name in values if name.startswith("JOINTS")]
        weights, used = (
            np.hstack([values.pop(f"{kind}_{n}") for n in sets]) for kind in ("WEIGHTS", "JOINTS")
        )
        return np.einsum("vk,vkij->vij", weights, joints[used.astype(int)])

    def triangles(self, nodes=None):
        """Every triangle's corners, in Blender's world space."""
        found = [values["POSITION"] for _, _, values in self.corners(nodes)]
        return np.concatenate([np.empty((0, 3, 3)), *found]) @ TO_BLENDER[:3, :3].T
