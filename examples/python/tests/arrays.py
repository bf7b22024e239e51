"""Strategies for arrays of any type and layout, and the ways to compare them."""

import math

import ml_dtypes
import numpy as np
from hypothesis import strategies as st

INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
FLOATS = [np.dtype(name) for name in ("f2", "f4", "f8")]
COMPLEX = [np.dtype("c8"), np.dtype("c16")]
SHORT_FLOATS = [
    np.dtype(getattr(ml_dtypes, name))
    for name in ["bfloat16", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz"]
]
NATIVE = [np.dtype(bool), *INTEGERS, *FLOATS, *COMPLEX]
SWAPPED = [dtype.newbyteorder() for dtype in NATIVE if dtype.itemsize > 1]
OPAQUE = [
    np.dtype(description)
    for description in (
        *("M8[ns]", ">m8[s]", "S1", "S3", "S7", "U5", "V24", "V65", "S300", "u1, >f4"),
        *(np.longdouble, np.clongdouble, ml_dtypes.int4),
    )
]
EVERY_DTYPE = NATIVE + SWAPPED + SHORT_FLOATS + [np.dtype(ml_dtypes.float8_e8m0fnu)] + OPAQUE


@st.composite
def shapes(draw, min_rank=0, max_rank=5, min_extent=0, max_count=20_000):
    """Mostly short axes, and some that are long enough for the vector kernels."""
    shape = []
    for _ in range(draw(st.integers(min_rank, max_rank))):
        extent = draw(st.sampled_from([min_extent, 1, 2, 2, 3, 3, 4, 5, 8]) | st.integers(1, 150))
        shape.append(min(extent, max_count))
        max_count //= max(1, shape[-1])
    return tuple(draw(st.permutations(shape)))


def noise(seed, shape, dtype):
    """Every bit pattern, but for `bool`, which has two."""
    dtype = np.dtype(dtype)
    size = math.prod(shape) * dtype.itemsize
    data = np.random.default_rng(seed).integers(0, 2 if dtype == bool else 256, size, np.uint8)
    return np.ndarray(shape, dtype, data)


@st.composite
def laid_out(draw, shape, dtype, writable=False):
    """Noise at any address and strides: reordered, reversed, with gaps of any bytes, or repeated.

    The array's `base` is all of the memory around it.
    """
    gap = draw(st.sampled_from([0, 0, 0, 0, 0, 1, 3]))
    strides, span = [0] * len(shape), dtype.itemsize + gap
    for axis in draw(st.permutations(range(len(shape)))):
        step = draw(st.sampled_from([1, 1, 1, 1, -1, -1, 2, -3] + ([] if writable else [0])))
        strides[axis] = span * step
        span *= max(1, abs(step) * shape[axis] + draw(st.sampled_from([0, 0, 0, 1])))
    first = draw(st.sampled_from([0, 0, 1, 16]))
    offset = sum(-stride * (n - 1) for stride, n in zip(strides, shape) if stride < 0 and n > 0)
    memory = noise(draw(st.integers(0, 9)), (first + span,), np.uint8)
    if dtype == bool:
        memory &= 1
    array = np.ndarray(shape, dtype, memory, first + offset, strides)
    array.flags.writeable = writable
    return array


@st.composite
def arrays(draw, dtypes=EVERY_DTYPE, **limits):
    dtype = draw(st.sampled_from(dtypes))
    limits.setdefault("max_count", 80_000 // max(4, dtype.itemsize))
    return draw(laid_out(draw(shapes(**limits)), dtype))


def bits(array):
    return array.view(f"V{array.itemsize}").tobytes()


def assert_same_bits(got, wanted):
    assert (type(got), got.shape, got.dtype) == (np.ndarray, wanted.shape, wanted.dtype)
    assert bits(got) == bits(wanted)


def assert_same_numbers(got, wanted):
    """The same bits, except that any NaN stands for any other."""
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    if wanted.dtype.kind == "c":
        assert_same_numbers(got.real, wanted.real)
        assert_same_numbers(got.imag, wanted.imag)
        return
    with np.errstate(all="ignore"):
        is_nan = np.isnan(wanted.astype(np.float64))
        np.testing.assert_array_equal(np.isnan(got.astype(np.float64)), is_nan)
    assert bits(got[~is_nan]) == bits(wanted[~is_nan]), (got[~is_nan], wanted[~is_nan])
