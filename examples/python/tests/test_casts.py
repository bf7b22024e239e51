import itertools
import warnings

import ml_dtypes
import numpy as np
import opslib
import pytest
from arrays import (
    COMPLEX,
    FLOATS,
    NATIVE,
    SHORT_FLOATS,
    SWAPPED,
    arrays,
    assert_same_bits,
    assert_same_numbers,
    laid_out,
    noise,
)
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.filterwarnings("ignore:.*imaginary part", "ignore:invalid value")


def astype(x, dtype):
    with np.errstate(all="ignore"):
        return x.astype(dtype)


def assert_as_astype(x, dtype):
    """Wherever NumPy defines the result: a float beyond an integer's range has none."""
    got = opslib.copy(x, dtype=dtype)
    assert got.shape == x.shape
    if dtype.kind in "iu" and x.dtype.kind not in "biu":
        whole, limits = np.trunc(astype(x, np.float64)), np.iinfo(dtype)
        is_defined = (whole >= float(limits.min)) & (whole < float(limits.max + 1))
        got, x = got[is_defined], x[is_defined]
    assert_same_numbers(got, astype(x, dtype))


@given(arrays(NATIVE + SWAPPED), st.sampled_from(NATIVE + SWAPPED))
def test_any_layout_converts_as_astype(x, dtype):
    assert_as_astype(x, dtype)


@given(arrays(NATIVE), st.sampled_from(FLOATS + COMPLEX + SWAPPED[-5:]), st.data())
def test_out_of_any_layout_takes_a_conversion(x, dtype, data):
    out = data.draw(laid_out(x.shape, dtype, writable=True))
    assert_same_numbers(opslib.copy(x, dtype, out=out), astype(x, dtype))


@pytest.mark.parametrize(("source", "result"), list(itertools.product(NATIVE, NATIVE)), ids=str)
def test_every_pair_converts_as_astype(source, result):
    assert_as_astype(noise(1, (1000,), source), result)
    assert_as_astype(astype(np.linspace(0, 127, 1017), source), result)


@pytest.mark.parametrize("short", SHORT_FLOATS, ids=str)
@pytest.mark.parametrize("other", [*SHORT_FLOATS, *FLOATS[:2], np.dtype("i2")], ids=str)
def test_short_floats_convert_as_in_ml_dtypes(short, other):
    every_pattern = np.arange(1 << 16, dtype=np.uint16)
    for source, result in ((short, other), (other, short)):
        x = noise(2, (1 << 16,), source) if source.itemsize == 4 else every_pattern.view(source)
        if source.kind == "i" or result.kind == "i" or np.can_cast(source, result, "unsafe"):
            assert_as_astype(x, result)
        else:
            assert_same_numbers(opslib.copy(x, result), astype(astype(x, np.float32), result))


def test_scales_of_eight_bits_convert_as_in_ml_dtypes():
    scale = np.dtype(ml_dtypes.float8_e8m0fnu)
    assert_as_astype(np.arange(256, dtype=np.uint8).view(scale), np.dtype(np.float32))
    positive = np.abs(noise(3, (1 << 16,), np.float32))
    assert_as_astype(positive[(positive >= 2.0**-126) & (positive <= 2.0**127)], scale)


def test_floats_beyond_an_integers_range_saturate():
    x = np.array([-1e9, -1.5, 300.7, np.inf, np.nan], np.float32)
    assert opslib.copy(x, np.uint8).tolist() == [0, 0, 255, 255, 0]


def test_cast_truncates_unless_it_is_told_to_round():
    x = np.array([0.6, 1.5, 2.5, -1.7])
    assert opslib.cast(int)(x).tolist() == [0, 1, 2, -1]
    assert opslib.cast(int, round=True)(x).tolist() == [1, 2, 2, -2]
    wide = np.array([200, -1, 300])
    assert opslib.cast("uint8")(wide).tolist() == [200, 255, 44]
    assert opslib.cast("uint8", round=True)(wide).tolist() == [200, 0, 255]
    scales = opslib.cast("float8_e8m0fnu", round=True)(np.array([1.1, 1.9, np.inf]))
    assert scales.astype(float).tolist() == [1, 2, 2.0**127]


@pytest.mark.parametrize(
    "spelling", ["float16", "f2", "<f2", np.float16, np.dtype("half")], ids=str
)
def test_a_dtype_is_spelt_as_in_numpy(spelling):
    x = np.arange(5.0)
    assert_same_bits(opslib.cast(spelling)(x), x.astype(np.float16))


def test_dropping_imaginary_parts_warns_before_it_writes():
    out = np.zeros(1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(RuntimeWarning, match="imaginary"):
            opslib.copy(np.array([1 + 2j]), float, out=out)
    assert out[0] == 0
