"""Work on baked texels. An image is rows of columns of channels."""

import numpy as np
from numpy.typing import NDArray

Texels = NDArray[np.float32]


def halved(image: Texels) -> Texels:
    """The mean of each two by two. An odd side repeats its edge."""
    height, width, _ = image.shape
    if height % 2 or width % 2:
        image = np.pad(image, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    return (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) * np.float32(0.25)


def filled(image: Texels, is_known: NDArray[np.bool_]) -> Texels:
    """Gives each texel between the islands the color of those near it, so that no mipmap has a seam."""

    def spread(weighted: Texels) -> Texels:
        """The last channel is the weight of the others."""
        weights = weighted[..., -1:]
        if weights.all() or weights.size == 1:
            return (weighted[..., :-1] / weights.clip(1e-30)).astype(np.float32)
        coarse = spread(halved(weighted)).repeat(2, 0).repeat(2, 1)[: len(weights), : weights.shape[1]]
        return np.divide(weighted[..., :-1], weights, out=coarse, where=weights > 0)

    weights = is_known[..., None].astype(np.float32)
    return spread(np.concatenate([image * weights, weights], axis=2))


def radiance(image: Texels) -> bytes:
    """A Radiance .hdr file, from rows that start at the top."""
    fractions, exponents = np.frexp(peaks := image.max(axis=2, keepdims=True).clip(1e-30))
    rgbe = np.concatenate([image.clip(0) * (fractions * 256 / peaks), exponents + 128], axis=2).clip(0, 255)
    return (
        f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {len(image)} +X {image.shape[1]}\n".encode()
        + rgbe.astype(np.uint8).tobytes()
    )
