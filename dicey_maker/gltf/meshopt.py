"""The bitstreams of EXT_meshopt_compression that suit whole arrays: ATTRIBUTES and INDICES.

Blender ships the library only from 5.2 on. TRIANGLES is left out: each of its codes depends on the one before.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Octets = NDArray[np.uint8]

EXTENSION = "EXT_meshopt_compression"
_ATTRIBUTES, _INDICES = b"\xa0", b"\xd1"
_GROUP, _LEAST_TAIL = 16, 32
# For each way to store a group: its packed bytes, and the least difference that follows them as a byte of its own.
_PACKED, _SENTINELS = np.array([0, 4, 8, 0]), np.array([1, 3, 15, 0], np.uint8)
_IS_PACKED = np.arange(8) < _PACKED[:, None]
_BLOCKS_AT_ONCE = 32
_EACH_BYTE = np.uint64(0x0101010101010101)


def _block_size(stride: int) -> int:
    return min(8192 // stride & -_GROUP, 256)


def _counts(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """How many of each sixteen are set."""
    words = flags.view(np.uint64)
    return (words[..., 0] + words[..., 1]) * _EACH_BYTE >> np.uint64(56)


def _paired(values: Octets, bits: int) -> Octets:
    """Each two neighbors in one byte, the first in the higher bits."""
    words = values.view(np.uint16)
    return (words << bits | words >> 8).astype(np.uint8)


def encode_attributes(rows: Octets) -> bytes:
    """A row has a multiple of four bytes."""
    count, stride = rows.shape
    differences = np.zeros((count, stride), np.int8)
    np.subtract(rows[1:], rows[:-1], out=differences[1:].view(np.uint8))
    zigzag = (differences + differences ^ differences >> 7).view(np.uint8)
    size = _block_size(stride)
    step = size * _BLOCKS_AT_ONCE
    blocks = [_encode_blocks(zigzag[start : start + step], size) for start in range(0, count, step)]
    return b"".join([_ATTRIBUTES, *blocks, rows[0].tobytes().rjust(_LEAST_TAIL, b"\0")])


def _encode_blocks(differences: Octets, size: int) -> bytes:
    """Every byte that a block could have is laid out, and a mask picks those that it has."""
    count, stride = differences.shape
    blocks, slots = -(-count // size), -(-min(size, count) // 64) * 4
    padded = np.zeros((blocks * min(size, slots * _GROUP), stride), np.uint8)
    padded[:count] = differences
    planes = np.zeros((blocks, stride, slots * _GROUP), np.uint8)
    planes[..., :size] = padded.reshape(blocks, -1, stride).transpose(0, 2, 1)
    groups = planes.reshape(-1, slots, _GROUP)

    in_two, in_four = _counts(groups >= 3) + np.uint64(4), _counts(groups >= 15) + np.uint64(8)
    modes = np.where(np.minimum(in_two, in_four) >= _GROUP, 3, 1 + (in_four < in_two)).astype(np.uint8)
    modes *= _counts(groups > 0) > 0

    data = np.empty((len(groups), slots // 4 + slots * 24), np.uint8)
    is_used = np.ones(data.shape, bool)
    data[:, : slots // 4] = modes[:, ::4] | modes[:, 1::4] << 2 | modes[:, 2::4] << 4 | modes[:, 3::4] << 6
    is_used[-stride:, -(-(count - (blocks - 1) * size) // 64) : slots // 4] = False
    bodies, masks = (each[:, slots // 4 :].reshape(-1, slots, 24) for each in (data, is_used))
    bodies[..., :8], bodies[..., 8:] = _paired(np.minimum(groups, 15), 4), groups
    np.copyto(bodies[..., :4], _paired(_paired(np.minimum(groups, 3), 2), 4), where=(modes == 1)[..., None])
    masks[..., :8], masks[..., 8:] = _IS_PACKED.take(modes, 0), groups >= _SENTINELS.take(modes)[..., None]
    return data.ravel().compress(is_used.ravel()).tobytes()


def _unpacked(packed: Octets, bits: int) -> Octets:
    shifts = np.arange(8 - bits, -1, -bits, dtype=np.uint8)
    return packed[..., None] >> shifts & np.uint8((1 << bits) - 1)


def decode_attributes(data: bytes, count: int, stride: int) -> Octets:
    """Raises `ValueError` or `IndexError` if the data is damaged."""
    if data[:1] != _ATTRIBUTES or count * stride > 64 * len(data):
        raise ValueError("its vertices are not in meshopt's format")
    source, size = np.frombuffer(data, np.uint8), _block_size(stride)
    modes, starts = _find_groups(data, count, stride)
    groups = np.zeros((len(modes), _GROUP), np.uint8)
    for mode, bits in ((1, 2), (2, 4), (3, 0)):
        at = starts[is_own := modes == mode, None]
        own = groups[is_own]
        if bits:
            own[:] = _unpacked(source[at + np.arange(2 * bits)], bits).reshape(-1, _GROUP)
        is_sentinel = own == _SENTINELS[mode]
        own[is_sentinel] = source[(at + 2 * bits - 1 + is_sentinel.cumsum(axis=1))[is_sentinel]]
        groups[is_own] = own
    zigzag = groups.reshape(-1, stride, size).transpose(0, 2, 1).reshape(-1, stride)[:count].copy()
    return (zigzag >> 1 ^ -(zigzag & 1)).cumsum(axis=0, dtype=np.uint8) + source[-stride:]


def _find_groups(data: bytes, count: int, stride: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each group's mode and first byte. The last block is filled up with empty ones."""
    source, size = np.frombuffer(data, np.uint8), _block_size(stride)

    def lengths(bits: int) -> bytes:
        """That of a group, if one began at each byte."""
        sentinels = (_unpacked(np.arange(256, dtype=np.uint8), bits) == (1 << bits) - 1).sum(axis=1)
        return (
            (np.convolve(sentinels[source], np.ones(2 * bits, int), "valid") + 2 * bits)
            .astype("u1")
            .tobytes()
        )

    by_mode = bytes(len(data)), lengths(2), lengths(4), bytes([_GROUP]) * len(data)
    modes, starts, at = list[int](), list[int](), 1
    for first in range(0, count, size):
        header_size = -(-min(size, count - first) // 64)
        for _ in range(stride):
            header = int.from_bytes(data[at : (at := at + header_size)], "little")
            for shift in range(0, size // 8, 2):
                modes.append(mode := header >> shift & 3)
                starts.append(at)
                at += by_mode[mode][at]
    if at != len(data) - max(stride, _LEAST_TAIL):
        raise ValueError("its vertices are cut off")
    return np.array(modes), np.array(starts)


def encode_indices(indices: NDArray[Any]) -> bytes:
    """Each is stored as its difference from one of two earlier ones, seven bits to a byte.

    One follows the vertices that are new, which then all have the same code. The other follows the rest.
    """
    indices = indices.astype(np.int32)
    is_old, differences = np.diff(np.maximum.accumulate(indices), prepend=-1) == 0, np.empty_like(indices)
    for is_own in (is_old, ~is_old):
        differences[is_own] = np.diff(indices[is_own], prepend=0)
    codes = (differences << 1 ^ differences >> 31).view(np.uint32) << 1 | is_old
    width = max(1, -(-int(codes.max()).bit_length() // 7))
    data, is_used = np.empty((len(codes), width), np.uint8), np.ones((len(codes), width + 1), bool)
    for place in range(width):
        is_used[:, place + 1] = has_more = codes > 127
        data[:, place] = codes.astype(np.uint8) & 127 | has_more.view(np.uint8) << 7
        codes >>= 7
    return b"".join([_INDICES, data[is_used[:, :-1]].tobytes(), bytes(4)])


def decode_indices(data: bytes, count: int) -> NDArray[np.int64]:
    source = np.frombuffer(data, np.uint8)[1:-4].astype(np.int64)
    ends = (source < 128).nonzero()[0] + 1
    if data[:1] != _INDICES or len(ends) != count:
        raise ValueError("its indices are not in meshopt's format")
    starts = np.append(0, ends[:-1])
    codes = np.add.reduceat(
        (source & 127) << 7 * (np.arange(len(source)) - starts.repeat(ends - starts)), starts
    )
    # The lowest bit picks one of two running sums.
    differences, second = codes >> 2 ^ -(codes >> 1 & 1), codes & 1
    return np.where(second, (differences * second).cumsum(), (differences * (1 - second)).cumsum())
