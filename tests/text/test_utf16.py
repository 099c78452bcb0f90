from hypothesis import given
from hypothesis import strategies as st

from onomast.text.utf16 import Utf16


@given(st.text("aſ𝔅😀", max_size=8))
def test_offsets_agree_with_the_codec(text):
    units, encoded = Utf16(text), text.encode("utf-16-le")
    edges = [len(text[:offset].encode("utf-16-le")) // 2 for offset in range(len(text) + 1)]
    assert [units.to_units(offset) for offset in range(len(text) + 1)] == edges
    for unit in range(units.length + 3):
        assert units.from_units(unit) == len(encoded[: 2 * unit].decode("utf-16-le", "ignore"))
        assert units.exact_range(0, unit) == ((0, edges.index(unit)) if unit in edges else None)
