"""The size of an encoded image, from its header."""

import struct

from .elements import Bytes

# The JPEG segments that start a frame.
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def of(data: Bytes) -> tuple[int, int]:
    """Width and height, for PNG, JPEG and WebP. Zeros where the header is damaged."""
    try:
        if data[:4] == b"\x89PNG":
            return struct.unpack_from(">II", data, 16)
        if data[:4] == b"RIFF":
            return _webp(data)
        start = 2
        while data[start + 1] not in _FRAMES:
            start += 1 if data[start + 1] == 0xFF else 2 + struct.unpack_from(">H", data, start + 2)[0]
        return struct.unpack_from(">HH", data, start + 5)[::-1]
    except (IndexError, struct.error):
        return 0, 0


def _webp(data: Bytes) -> tuple[int, int]:
    if data[12:16] == b"VP8X":
        return int.from_bytes(data[24:27], "little") + 1, int.from_bytes(data[27:30], "little") + 1
    if data[12:16] == b"VP8L":
        bits = int.from_bytes(data[21:25], "little")
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", data, 26)
    return width & 0x3FFF, height & 0x3FFF
