"""An asset becomes a document. What an edit did not touch is not turned into text again."""

import numpy as np

from ..gltf import node_text
from ..gltf.asset import Asset
from ..gltf.document import Document
from ..gltf.elements import present
from ..rules.matrices import Floats
from ..rules.steps import Progress, Steps, batches
from .cache.memory import Cache

_BATCH = 1000
_WRITING = Progress("Writing nodes", 0.9)


def document(asset: Asset, cache: Cache) -> Steps[Document]:
    # The meshes are most of the JSON, and a move changes none.
    meshes = list(filter(None, dict.fromkeys(asset.nodes.meshes)))
    key = ("meshes", *[(mesh.digest, mesh.names) for mesh in meshes])
    result = cache.get(key, lambda: Document.sealed([*asset.leading, *meshes])).fork()
    result.scene, result.extensions, result.extensions_required = (
        dict(asset.scene),
        asset.extensions,
        asset.required,
    )
    result.asset |= present(extras=asset.extras)
    node_text.write(asset.nodes, (yield from _transforms(asset.nodes.local_matrices(), cache)), result)
    for element in asset.loose:
        result.add(element)
        yield _WRITING
    yield _WRITING
    return result


def _transforms(stack: Floats, cache: Cache) -> Steps[list[str]]:
    """Each node's transform as JSON. After a move, all but one are as in the last table of this length."""
    key = ("transforms", len(stack))
    known, known_texts = cache.get(key, lambda: (np.nan, np.empty(len(stack), object)))
    texts, stale = known_texts.copy(), (stack != known).any(axis=(1, 2)).nonzero()[0]
    for batch in batches(len(stale), _BATCH):
        texts[stale[batch]] = node_text.transform_texts(stack[stale[batch]])
        yield _WRITING
    cache[key] = stack, texts
    return texts.tolist()
