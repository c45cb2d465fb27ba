import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.gltf import containers, elements, reading
from dicey_maker.gltf.document import Document
from dicey_maker.gltf.elements import Blob, Element
from dicey_maker.rules.refusal import Refusal
from tests.support.gltf_file import Gltf


def written(document, path, separate=False):
    for file in containers.files(document, path, separate):
        file.path.parent.mkdir(exist_ok=True)
        file.path.write_bytes(b"".join(file.chunks()))
    return Gltf(path)


@given(
    st.lists(st.binary(min_size=1, max_size=30), unique=True),
    st.text(),
    st.sampled_from(["a.glb", "a b.gltf"]),
    st.booleans(),
)
def test_bytes_and_any_text_come_back_from_every_container(tmp_path, blobs, text, name, separate):
    document = Document()
    views = [document.add(Element("bufferViews", {}, blob=Blob(blob))) for blob in blobs]
    texture = Element("textures", {"source": elements.image(b"picture", "image/png", text)})
    document.add(Element("materials", {"emissiveTexture": {"index": texture}, "extras": {text: text}}, text))
    gltf = written(document, tmp_path / name, separate)
    assert [bytes(gltf.view(index)) for index in views] == blobs
    assert all(view["byteOffset"] % 4 == 0 for view in gltf["bufferViews"])
    assert gltf["materials"][0]["extras"] == {text: text}
    assert {path.parent for path in tmp_path.rglob("*.png")} <= {tmp_path / "a b_textures"}


def test_equal_materials_merge_only_when_their_names_differ_by_a_number():
    document = Document()
    added = [document.add(Element("materials", {}, name)) for name in ("Wood.002", "Oak", "Wood")]
    assert (added, [entry.name for entry in document.entries["materials"]]) == ([0, 1, 0], ["Wood", "Oak"])


def test_extras_cannot_declare_an_extension():
    assert Element(
        "materials", {"extras": {"extensions": {"X": {}}}, "extensions": {"Y": {}}}
    ).extensions == {"Y"}


@given(st.data(), st.sampled_from(["a.glb", "a.gltf"]))
def test_a_file_that_is_cut_off_anywhere_is_refused(tmp_path, data, name):
    document = Document()
    document.add(Element("bufferViews", {}, blob=Blob(b"12345678")))
    whole = written(document, tmp_path / name).data
    (tmp_path / name).write_bytes(whole[: data.draw(st.integers(0, len(whole) - 1))])
    with pytest.raises(Refusal, match="cut off"):
        reading.read(tmp_path / name)


@pytest.mark.parametrize("value", [[], {}, {"asset": 2}, {"asset": {"version": "1.0"}}])
def test_other_json_is_refused(value, tmp_path):
    (path := Path(tmp_path, "a.gltf")).write_text(json.dumps(value))
    with pytest.raises(Refusal, match=r"no glTF 2\.0"):
        reading.read(path)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "u4", "f4"])
@pytest.mark.parametrize("shape", [(), (2,), (3,), (4,), (4, 4)])
def test_every_type_of_accessor(dtype, shape, tmp_path):
    values, document = np.arange(5 * math.prod(shape)).astype(dtype).reshape(5, *shape), Document()
    document.add(elements.accessor(values, "VERTICES", bounded=True))
    gltf = written(document, tmp_path / "a.glb")
    assert (gltf.accessor(0) == values.reshape(5, -1)).all()
    assert gltf["accessors"][0]["max"] == values.reshape(5, -1)[-1].tolist()
    assert gltf["bufferViews"][0]["byteLength"] % 20 == 0


def test_root_extensions_and_required_ones(tmp_path):
    document = Document()
    document.extensions["A_shapes"] = {"best": Element("A_shapes/shapes", {"type": "box"})}
    document.extensions_required.add("B_packed")
    found = written(document, tmp_path / "a.glb").json
    assert found["extensions"] == {"A_shapes": {"best": 0, "shapes": [{"type": "box"}]}}
    assert (found["extensionsUsed"], found["extensionsRequired"]) == (["A_shapes", "B_packed"], ["B_packed"])
