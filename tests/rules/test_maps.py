import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.library import levels
from dicey_maker.rules import maps
from dicey_maker.rules.refusal import Refusal

rows = st.lists(st.text("#.PEb ", max_size=6).map("#".__add__), min_size=1, max_size=5)


def by_name(level):
    return {piece.name: sorted(places) for piece, places in level.places.items()}


def test_the_level_is_centred_with_the_first_row_farthest():
    assert by_name(maps.lay_out("# #\nP")) == {
        "wall": [(-2, 1), (2, 1)],
        "player-start": [(-2, -1)],
        "floor": [(-2, -1)],
    }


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
    assert maps.lay_out("\ufeff" * bom + ending.join(messy)) == maps.lay_out("\n".join(lines))


def test_an_unknown_character_is_floor_and_is_reported_where_it_is_in_the_file():
    level = maps.lay_out("\n  ##\n  #?")
    assert by_name(level)["floor"] == [(1, -1)]
    assert level.notes == ['Line 3, column 4: "?" is not in the legend, so it is floor.']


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
        maps.lay_out(levels.read_map(path))


def test_the_largest_map_is_accepted():
    assert len(by_name(maps.lay_out("\n".join(["#" * 256] * 256)))["wall"]) == 256 * 256
