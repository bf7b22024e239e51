import numpy as np
import opslib
import pytest
from arrays import NATIVE, OPAQUE, SWAPPED, arrays, assert_same_bits, bits, laid_out, noise
from hypothesis import given
from hypothesis import strategies as st


@given(arrays())
def test_copy_is_dense_and_has_the_same_bits(x):
    y = opslib.copy(x)
    assert_same_bits(y, x)
    assert y.flags.c_contiguous and y.flags.writeable and y.flags.owndata


@given(arrays(), st.data())
def test_only_the_elements_of_out_are_written(x, data):
    out = data.draw(laid_out(x.shape, x.dtype, writable=True))
    wanted = out.base.copy()
    offset = out.ctypes.data - out.base.ctypes.data if out.size else 0
    void = f"V{x.itemsize}"
    np.ndarray(x.shape, void, wanted, offset, out.strides)[...] = x.view(void)
    assert opslib.copy(x, out=out) is out
    assert bits(out.base) == bits(wanted)


@given(arrays(NATIVE + SWAPPED))
def test_out_may_have_the_other_byte_order(x):
    out = np.empty(x.shape, x.dtype.newbyteorder())
    assert bits(opslib.copy(x, out=out)) == bits(x.copy().byteswap())


@pytest.mark.parametrize("dtype", OPAQUE, ids=str)
def test_dtype_may_name_the_type_that_the_array_has(dtype):
    x = noise(1, (3, 4), dtype).T
    assert_same_bits(opslib.copy(x, dtype=dtype), x)


@pytest.mark.parametrize("side", [5, 300, 1100])
@pytest.mark.parametrize("source", [np.transpose, np.flipud, lambda x: x[:, 0], None])
def test_out_may_overlap_the_source(side, source):
    square = noise(2, (side, side), np.float32)
    x, out = (square[:-1], square[1:]) if source is None else (source(square), square)
    x = np.broadcast_to(x, out.shape)
    wanted = x.copy()
    assert_same_bits(opslib.copy(x, out=out), wanted)


def test_a_scalar_stays_one():
    assert_same_bits(opslib.copy(np.float32(2.5)), np.array(2.5, np.float32))


def test_a_mapped_file_is_read_in_place(tmp_path):
    x = noise(3, (40, 30), ">i2")
    x.tofile(tmp_path / "samples")
    mapped = np.memmap(tmp_path / "samples", ">i2", "r", shape=(40, 30))
    assert_same_bits(opslib.copy(mapped.T, dtype=np.float32), x.T.astype(np.float32))


def test_a_remembered_plan_serves_only_calls_like_its_own():
    x = noise(4, (6, 6), np.int32)
    alike = [x, x.T, x[::-1], x.view(np.uint32), x.view(">i4"), x[:5], x.reshape(4, 9)]
    for _ in range(20):  # often enough to fill the store, with the ops
        for each in alike:
            for dtype in ("i4", ">i4", "f8", "i8"):
                assert_same_bits(opslib.copy(each, dtype), each.astype(dtype))
            for axis in (0, 1):
                assert_same_bits(opslib.flip(axis)(each), np.flip(each, axis))
