import importlib
import math

import einops
import numpy as np
import opslib
import pytest
from arrays import EVERY_DTYPE, assert_same_bits, laid_out
from hypothesis import given
from hypothesis import strategies as st


def grouped(draw, names):
    """Neighbours in parentheses, with some axes of 1 among them."""
    groups = []
    for name in names:
        if groups and "..." not in (name, *groups[-1]) and draw(st.booleans()):
            groups[-1].append(name)
        else:
            groups += [[]] * draw(st.sampled_from([0, 0, 0, 1])) + [[name]]
    return groups


def spelt(draw, groups):
    space = draw(st.sampled_from([" ", "  "]))
    return space.join(group[0] if len(group) == 1 else f"({space.join(group)})" for group in groups)


@st.composite
def problems(draw, new_names=()):
    """An array, a pattern and the lengths that it needs."""
    names = draw(
        st.lists(
            st.sampled_from(["b", "c", "h", "w", "p", "q2", "long_name", "é", "..."]), unique=True
        )
    )
    extents = {name: draw(st.sampled_from([1, 2, 2, 3, 4, 7])) for name in [*names, *new_names]}
    rest = draw(st.lists(st.integers(1, 3), max_size=2))
    left = grouped(draw, names)
    right = grouped(draw, draw(st.permutations([*names, *new_names])))
    shape, lengths = [], {name: extents[name] for name in new_names}
    for group in left:
        shape += rest if group == ["..."] else [math.prod(extents[name] for name in group)]
        lengths.update({name: extents[name] for name in draw(st.permutations(group))[1:]})
    dtype = draw(st.sampled_from([each for each in EVERY_DTYPE if each.itemsize <= 16]))
    x = draw(laid_out(tuple(shape), dtype))
    arrow = draw(st.sampled_from(["->", " -> "]))
    return x, spelt(draw, left) + arrow + spelt(draw, right), lengths


def assert_as_einops(name, x, pattern, lengths):
    wanted = getattr(einops, name)(x.view(f"V{x.itemsize}"), pattern, **lengths).view(x.dtype)
    assert_same_bits(getattr(opslib, name)(x, pattern, **lengths), wanted)
    assert_same_bits(getattr(opslib, name)(pattern, **lengths)(x), wanted)


@given(problems())
def test_rearrange_is_as_einops(problem):
    assert_as_einops("rearrange", *problem)


@given(problems(new_names=("r", "copies")))
def test_repeat_is_as_einops(problem):
    assert_as_einops("repeat", *problem)


@pytest.fixture
def einops_tests(monkeypatch):
    """The tests that einops installs with itself, with opslib's functions in place of its own."""
    monkeypatch.setenv("EINOPS_TEST_BACKENDS", "numpy")
    module = importlib.import_module("einops.tests.test_ops")
    monkeypatch.setattr(module, "rearrange", opslib.rearrange)
    monkeypatch.setattr(module, "repeat", opslib.repeat)
    return module


@pytest.mark.parametrize(
    "name",
    [
        "ellipsis_ops_numpy",
        "rearrange_consistency_numpy",
        "rearrange_permutations_numpy",
        "repeat_numpy",
        "repeat_imperatives",
        "anonymous_axes",
        "tiling_imperatives",
    ],
)
def test_einops_own_tests_pass(einops_tests, name):
    getattr(einops_tests, f"test_{name}")()


def test_rearrange_takes_out_and_threads():
    x, out = np.arange(24).reshape(4, 6), np.empty((2, 12), int)
    assert opslib.rearrange(x, "(h p) w -> h (w p)", p=2, out=out, threads=2) is out
    assert_same_bits(out, einops.rearrange(x, "(h p) w -> h (w p)", p=2))


def test_an_op_takes_lengths_of_any_name():
    op = opslib.rearrange("(out threads) -> threads out", out=2, threads=3)
    assert op(np.arange(6)).tolist() == [[0, 3], [1, 4], [2, 5]]
