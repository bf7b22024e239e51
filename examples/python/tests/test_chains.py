import copy
import pickle

import numpy as np
import opslib
import pytest
from arrays import EVERY_DTYPE, NATIVE, SWAPPED, arrays, assert_same_bits, laid_out, noise
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

# Each of these draws an op that suits `x`, and gives it with NumPy's result.


def axis_of(draw, x):
    return draw(st.integers(-x.ndim, x.ndim - 1))


def amounts(draw, x, most):
    return draw(st.lists(st.integers(0, most), min_size=x.ndim, max_size=x.ndim))


def sliced(draw, x):
    index = draw(basic_indices(x.shape, allow_newaxis=True, max_dims=7))
    entries = index if isinstance(index, tuple) else (index,)
    has_ellipsis = any(entry is Ellipsis for entry in entries)
    return opslib.slice[index], x[entries if has_ellipsis else (*entries, ...)]


def permuted(draw, x):
    order = draw(st.permutations(range(x.ndim)))
    return opslib.permute(order), x.transpose(order)


def reshaped(draw, x):
    shape = draw(st.permutations(x.shape))
    shape = [-1, *shape[2:]] if x.size else shape
    return opslib.reshape(*shape), x.reshape(shape)


def broadcast(draw, x):
    shape = (2, *(draw(st.integers(0, 3)) if extent == 1 else extent for extent in x.shape))
    return opslib.broadcast(shape), np.broadcast_to(x, shape)


def flipped(draw, x):
    axis = axis_of(draw, x)
    return opslib.flip(axis), np.flip(x, axis)


def rolled(draw, x):
    shifts = [draw(st.integers(-200, 200)) for _ in range(2)]
    axes = [axis_of(draw, x) for _ in range(2)]
    return opslib.roll(shifts, axes), np.roll(x, shifts, axes)


def tiled(draw, x):
    repeats = [max(1, count) for count in amounts(draw, x, 2)]
    return opslib.tile(*repeats), np.tile(x, repeats)


def windowed(draw, x):
    axis = axis_of(draw, x) % x.ndim
    size, step = draw(st.integers(1, min(4, x.shape[axis]))), draw(st.integers(1, 3))
    windows = np.lib.stride_tricks.sliding_window_view(x, size, axis)
    return opslib.window(axis, size, step), windows[(slice(None),) * axis + (np.s_[::step],)]


def padded(draw, x):
    mode = draw(st.sampled_from(["edge", "reflect", "symmetric", "wrap"]))
    before, after = amounts(draw, x, 3), amounts(draw, x, 3)
    # Where an amount exceeds the extent, NumPy's results differ among its versions.
    before, after = (np.minimum(side, np.subtract(x.shape, 1)) for side in (before, after))
    places = np.pad(np.arange(x.size).reshape(x.shape), list(zip(before, after)), mode)
    return opslib.pad(before, after, mode), x.reshape(-1)[places]


def bordered(draw, x):
    before, after, value = amounts(draw, x, 2), amounts(draw, x, 2), draw(st.integers(0, 9))
    wanted = np.pad(x, list(zip(before, after)), constant_values=value)
    return opslib.pad(before, after, value=value), wanted


def converted(draw, x):
    dtype = draw(st.sampled_from([each for each in NATIVE + SWAPPED if each.kind != "c"]))
    return opslib.cast(dtype), x.astype(dtype)


ON_ANY_SHAPE = [sliced, permuted, reshaped, broadcast]
MOVES = [*ON_ANY_SHAPE, flipped, rolled, tiled, windowed, padded]


def draw_chain(draw, x, kinds):
    chain = None
    for _ in range(draw(st.integers(1, 4))):
        op, x = draw(st.sampled_from(kinds if x.ndim and x.size else ON_ANY_SHAPE))(draw, x)
        assume(x.size < 200_000)
        chain = op if chain is None else chain | op
    return chain, x


@given(arrays(EVERY_DTYPE, max_rank=4, max_count=2000), st.data())
def test_a_chain_of_moves_is_as_numpys(x, data):
    chain, wanted = draw_chain(data.draw, x.view(f"V{x.itemsize}"), MOVES)
    assert_same_bits(chain(x), wanted.view(x.dtype))


@given(arrays([each for each in NATIVE + SWAPPED if each.kind != "c"], max_count=2000), st.data())
def test_a_chain_with_casts_is_as_numpys(layout, data):
    x = data.draw(laid_out(layout.shape, layout.dtype, writable=True))
    x[...] = noise(1, x.shape, np.uint8) // 2  # which every type holds
    chain, wanted = draw_chain(data.draw, x, [*MOVES, bordered, converted, converted, converted])
    assert_same_bits(chain(x), wanted)
    assert_same_bits(pickle.loads(pickle.dumps(chain))(x), wanted)
    out = data.draw(laid_out(wanted.shape, wanted.dtype, writable=True))
    assert_same_bits(chain(x, out=out), wanted)


def test_a_frame_goes_into_its_place_in_a_batch():
    frame = noise(1, (1080, 1920, 3), np.uint8)
    prepare = opslib.slice[220:860, 640:1280, ::-1] | opslib.permute(2, 0, 1) | opslib.cast("f2")
    batch = np.zeros((5, 3, 640, 640), np.float16)
    prepare(frame, out=batch[3])
    assert_same_bits(batch[3], frame[220:860, 640:1280, ::-1].transpose(2, 0, 1).astype("f2"))
    assert not batch[[0, 1, 2, 4]].any()
    assert (
        repr(prepare) == "slice[220:860, 640:1280, ::-1] | permute(2, 0, 1) | cast<f16>(truncate)"
    )


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_affine_scales_the_whole_array_or_each_index(dtype):
    x = np.arange(6, dtype=dtype).reshape(2, 3)
    assert opslib.affine(0.5, 1)(x).tolist() == [[1, 1.5, 2], [2.5, 3, 3.5]]
    assert opslib.affine([2, 4], axis=0)(x).tolist() == [[0, 2, 4], [12, 16, 20]]
    by_column = opslib.affine(np.array([1, 2, 4], np.float32), (0, 0, -1), axis=-1)
    assert by_column(x).tolist() == [[0, 2, 7], [3, 8, 19]]


@pytest.mark.parametrize(
    "value",
    [
        np.int64(-(2**62) - 1),
        np.uint64(2**64 - 1),
        np.float32(1.5),
        -np.inf,
        np.complex64(1 - 2j),
        True,
    ],
)
def test_a_pads_constant_is_exact(value):
    x = np.zeros(1, np.asarray(value).dtype)
    assert_same_bits(opslib.pad(1, 0, value=value)(x), np.array([value, 0], x.dtype))


def test_bounds_beyond_64_bits_select_as_in_numpy():
    x = np.arange(5)
    for index in (np.s_[-(10**30) : 10**30], np.s_[:: 10**30], np.s_[:: -(10**30)]):
        assert_same_bits(opslib.slice[index](x), x[index])


def test_affine_takes_complex_coefficients():
    assert opslib.affine(np.complex64(1j), 2)(np.array([3j])).tolist() == [-1]


def test_an_array_without_axes_is_an_integer():
    assert opslib.roll(np.array(1), np.int8(0))(np.arange(3)).tolist() == [2, 0, 1]


def test_a_copy_of_an_op_does_not_depend_on_its_arguments():
    scales = [1, 2]
    chain = opslib.repeat("a -> a r", r=2) | opslib.affine(scales, axis=1) | opslib.affine(0.75)
    chain |= opslib.cast("i1", round=True) | opslib.rearrange("a r -> (r a)")
    scales.clear()
    for made in (copy.deepcopy(chain), pickle.loads(pickle.dumps(copy.copy(chain)))):
        assert made(np.array([1.0, 100.0])).tolist() == [1, 75, 2, 127]
