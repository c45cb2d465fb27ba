"""The number that Blender's Object Info node gives as Random for an object that is no instance."""

_MASK = 0xFFFFFFFF


def object_random(name: str) -> float:
    """Jenkins' final mix of the name's hash, as both renderers have it."""
    number = 0
    for byte in name.encode(errors="surrogateescape"):
        number = (number * 37 + (byte - 256 * (byte > 127))) & _MASK
    start = 0xDEADBEEF + (2 << 2) + 13
    words = [(start + number) & _MASK, start, start]
    for step, turn in enumerate((14, 11, 25, 16, 4, 14, 24)):
        source = words[(step + 1) % 3]
        target = (step + 2) % 3
        words[target] = ((words[target] ^ source) - (source << turn | source >> (32 - turn))) & _MASK
    return words[2] / _MASK
