import numpy as np
import opslib
import pytest
import torch
from arrays import SHORT_FLOATS, shapes
from hypothesis import given
from hypothesis import strategies as st

REAL = [
    "bool",
    "uint8",
    "int8",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
]
DTYPES = [getattr(torch, name) for name in (*REAL, "complex64", "complex128")]
FLOAT8 = [each.name for each in SHORT_FLOATS[1:] if hasattr(torch, each.name)]


@st.composite
def tensors(draw, dtypes=DTYPES):
    """A strided part of a larger tensor, of numbers that every type holds."""
    shape = draw(shapes(max_rank=4, max_count=3000))
    seeded = torch.Generator().manual_seed(1)
    x = torch.randint(100, [2 * extent + 1 for extent in shape], generator=seeded)
    x = x.to(draw(st.sampled_from(dtypes)))
    steps = [draw(st.integers(1, 2)) for _ in shape]
    x = x[tuple(slice(1, 1 + step * extent, step) for step, extent in zip(steps, shape))]
    x = x.permute(draw(st.permutations(range(x.ndim))))
    return x.expand(2, *x.shape) if draw(st.booleans()) else x


def assert_same(got, wanted):
    assert (type(got), got.dtype, got.shape) == (torch.Tensor, wanted.dtype, wanted.shape)
    assert got.tolist() == wanted.tolist()


@given(tensors())
def test_a_tensor_gives_a_dense_tensor(x):
    y = opslib.copy(x)
    assert_same(y, x)
    assert y.is_contiguous()


@given(tensors(DTYPES[: len(REAL)]), st.sampled_from(DTYPES))
def test_a_tensor_converts_as_with_to(x, dtype):
    assert_same(opslib.copy(x, dtype), x.to(dtype))
    assert_same(opslib.copy(x, str(dtype).removeprefix("torch.")), x.to(dtype))


@pytest.mark.parametrize("name", FLOAT8)
def test_floats_of_eight_bits_convert_as_with_to(name):
    x = torch.linspace(-200, 200, 999).reshape(27, 37).T
    narrow = opslib.copy(x, name)
    assert_same(narrow.float(), x.to(getattr(torch, name)).float())
    assert_same(opslib.copy(narrow.T, torch.float32), narrow.T.float())


def test_out_may_be_of_either_library():
    x = torch.arange(6, dtype=torch.int16).reshape(2, 3)
    batch, array = torch.zeros(2, 3, 2, dtype=torch.int16), np.zeros((3, 2), ">i2")
    assert opslib.permute(1, 0)(x, out=array) is array
    opslib.copy(array[::-1], out=batch[1])
    assert batch.tolist() == [[[0, 0]] * 3, [[2, 5], [1, 4], [0, 3]]]


def test_the_conjugate_flag_counts_on_both_sides():
    x = torch.tensor([[1 + 2j, 3 - 4j]])
    assert opslib.copy(x).tolist() == [[1 + 2j, 3 - 4j]]
    assert opslib.copy(x.conj()).tolist() == [[1 - 2j, 3 + 4j]]
    assert opslib.copy(x, out=torch.zeros_like(x).conj()).resolve_conj().tolist() == x.tolist()


def test_a_parameter_is_read_where_no_gradient_is_recorded():
    weights = torch.nn.Parameter(torch.ones(2, 3))
    with torch.no_grad():
        assert_same(opslib.rearrange(weights, "o i -> i o"), torch.ones(3, 2))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: torch.empty(2, device="meta"), "on the device 'meta'"),
        (lambda: torch.ones(2).to_sparse(), "sparse_coo"),
        (lambda: torch.ones(2, requires_grad=True), "requires grad"),
        (lambda: torch.ones(2, dtype=torch.complex64).conj().imag, "resolve_neg"),
        (lambda: torch.nested.nested_tensor([torch.ones(1), torch.ones(2)]), "nested"),
        (lambda: torch.quantize_per_tensor(torch.ones(2), 1.0, 0, torch.qint8), "quantized"),
    ],
)
def test_a_tensor_that_is_not_plain_memory_is_refused_by_name(make, message):
    with pytest.raises(TypeError, match=f"the source .*{message}"):
        opslib.copy(make())
    with pytest.raises(TypeError, match=f"the destination .*{message}"):
        opslib.copy(torch.ones(2), out=make())


@pytest.mark.skipif(torch.__version__ < "2", reason="PyTorch 1 has no vmap")
def test_a_tensor_without_memory_is_refused():
    with pytest.raises(TypeError, match="without memory"):
        torch.vmap(opslib.copy)(torch.ones(2, 2))


def test_a_result_that_pytorch_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="byte order"):
        opslib.copy(torch.ones(2), np.dtype("f4").newbyteorder())
    with pytest.raises(MemoryError):
        opslib.broadcast(2**50, 2)(torch.ones(2))
