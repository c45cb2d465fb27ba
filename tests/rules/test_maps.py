import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.library.levels import map_files
from dicey_maker.rules import grids, map_text, maps
from dicey_maker.rules.refusal import Refusal

rows = st.lists(st.text("#.PEb ", max_size=6).map("#".__add__), min_size=1, max_size=5)


@given(
    rows,
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
    st.integers(0, 3),
    st.integers(0, 3),
    st.integers(0, 2),
)
def test_a_map_as_people_save_it_is_the_same_level(lines, ending, bom, indent, trailing, blank):
    messy = [" " * trailing] * blank + [" " * indent + line + " " * trailing for line in lines] + [""] * blank
    assert map_text.parse("\ufeff" * bom + ending.join(messy)) == map_text.parse("\n".join(lines))


def test_an_unknown_character_is_floor_and_is_reported_where_it_is_in_the_file():
    found = map_text.parse("\n  ##\n  #?")
    assert maps.lay_out(found, maps.DEFAULT_LEGEND)[1, 1, True].piece.name == "floor"
    assert maps.unknown_characters(found, maps.DEFAULT_LEGEND) == [
        'Line 3, column 4: "?" is not in the legend, so it is floor.'
    ]


@given(
    st.integers(0, 999),
    st.lists(st.integers(0, 3), min_size=4, max_size=4),
    st.sampled_from(list(grids.SHAPES)),
)
def test_cells_stay_where_they_are_when_any_side_grows(seed, margins, shape):
    random = np.random.default_rng(seed)
    inner = random.choice(list("#..b"), random.integers(2, 7, 2))
    inner[0, 0] = "P"
    outer = np.pad(inner, np.reshape(margins, (2, 2)), constant_values=random.choice(list("#.")))
    old, new = (map_text.parse("\n".join(map("".join, each)), shape) for each in (inner, outer))
    grown = map_text.laid_over(new, old)
    assert old.characters.items() <= grown.characters.items()
    assert map_text.laid_over(old, grown).characters == old.characters


def test_hexagons_can_be_drawn_staggered():
    staggered, dense = (
        map_text.parse(" # .\n. P .\n . .", "POINTY"),
        map_text.parse("...\n#.\n.P.\n..", "POINTY"),
    )
    assert (
        staggered.characters.items()
        <= {(u, v - 1): each for (u, v), each in dense.characters.items()}.items()
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"##\n#\t#", "Line 2, column 2 has a tab"),
        ("#é".encode("latin-1"), "not UTF-8"),
        ("##".encode("utf-16"), "not UTF-8"),
        ("##".encode("utf-16-le"), "not UTF-8"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"#" * 257, "257 × 1 cells, and the limit is 256 × 256"),
        (b"#\n" * 257, "1 × 257 cells"),
        (b"#" * (2 << 20), "over 1 MB"),
    ],
    ids=range(8),
)
def test_what_is_no_map_is_refused_with_the_cause(data, cause, tmp_path):
    (path := tmp_path / "map.txt").write_bytes(data)
    with pytest.raises(Refusal, match=cause):
        map_text.parse(map_files.read(path))


def test_the_largest_map_is_accepted():
    largest = map_text.parse("\n".join(["#" * 256] * 256))
    assert (
        len(maps.lay_out(map_text.laid_over(largest, map_text.parse("#")), maps.DEFAULT_LEGEND)) == 256 * 256
    )
