"""The last step: nodes become JSON text, in glTF's axes."""

import json

import numpy as np

from ..rules import matrices
from ..rules.matrices import Floats
from .document import Document
from .elements import Json, extension_names, quote, to_json
from .nodes import NodeTable

# Single-precision noise below this does not make a rotation or a scale worth writing.
_NOISE = 3e-7


def write(table: NodeTable, texts: list[str], document: Document) -> None:
    """Put the nodes into the document. What many rows share is turned into text once."""
    meshes = {mesh: f',"mesh":{document.add(mesh)}' if mesh else "" for mesh in dict.fromkeys(table.meshes)}
    identities = list(map(id, table.extras))
    extras = {
        identity: f',"extras":{to_json(body)}' if body else ""
        for identity, body in dict(zip(identities, table.extras)).items()
    }
    for row, pose in table.posed.items():
        texts[row] = f",{to_json(pose)[1:-1]}" if pose else ""
    known: dict[int, str] = {}
    for row, body in sorted(table.properties.items()):
        if id(body) not in known:
            known[id(body)] = f",{document.text_of(body)[1:-1]}" if body else ""
            document.extensions_used.update(extension_names(body))
        texts[row] += known[id(body)]
    children = table.children()
    if roots := children.pop(-1, None):
        document.scene["nodes"] = roots
    for row, rows in children.items():
        texts[row] += f',"children":[{",".join(map(str, rows))}]'
    document.nodes = [
        f'{{"name":{name}{meshes[mesh]}{extras[identity]}{rest}}}'
        for name, mesh, identity, rest in zip(map(quote, table.names), table.meshes, identities, texts)
    ]


def placements(stack: Floats) -> matrices.Placements:
    """In glTF's axes, without noise."""
    placed = matrices.decompose(stack)
    # Adding zero turns -0 into 0.
    translations = placed.translations[:, [0, 2, 1]] * (1, 1, -1) + 0.0
    rotations = placed.rotations[:, [0, 2, 1, 3]] * (1, 1, -1, 1)
    rotations[np.abs(rotations) < _NOISE] = 0
    rotations[~rotations[:, :3].any(axis=1), 3] = 1
    scales = placed.scales[:, [0, 2, 1]] + 0.0
    scales[np.abs(scales - 1) < _NOISE] = 1
    return matrices.Placements(translations, rotations, scales)


def transforms(stack: Floats) -> list[Json]:
    """What a node would have for each matrix."""
    return json.loads("[" + ",".join(f"{{{text[1:]}}}" for text in transform_texts(stack)) + "]")


def transform_texts(stack: Floats) -> list[str]:
    """Each matrix's translation, rotation and scale as JSON text, without the identity values."""
    placed = placements(stack)
    columns = (
        _texts(',"translation":[%.8g,%.8g,%.8g]', placed.translations, (0, 0, 0)),
        _texts(',"rotation":[%.7g,%.7g,%.7g,%.7g]', placed.rotations, (0, 0, 0, 1)),
        _texts(',"scale":[%.7g,%.7g,%.7g]', placed.scales, (1, 1, 1)),
    )
    return list(map("".join, zip(*columns)))


def _texts(template: str, rows: Floats, identity: tuple[int, ...]) -> list[str]:
    """Format the rows that differ from the identity, in one call for speed."""
    differs = (rows != identity).any(axis=1)
    texts = np.full(len(rows), "", object)
    texts[differs] = (
        (template + "\n") * int(differs.sum()) % tuple(rows[differs].ravel().tolist())
    ).splitlines()
    return texts.tolist()
