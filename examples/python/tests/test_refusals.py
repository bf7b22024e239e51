import sys

import numpy as np
import opslib
import pytest

X = np.arange(12, dtype=np.float32).reshape(3, 4)
DATES = np.zeros((3, 4), "M8[s]")

# Each call gets an `out` like X.
CALLS = [
    (lambda out: opslib.copy(X.T, out=out), ValueError, r"copy: .*destination"),
    (lambda out: opslib.copy(X[0], out=out), ValueError, r"copy: .*destination"),
    (
        lambda out: opslib.copy(X, "f2", out=out),
        ValueError,
        "are f16, but the destination's are f32",
    ),
    (lambda out: opslib.copy(X.astype(int), out=out), ValueError, "destination's are f32"),
    (lambda out: opslib.copy(X.astype("S4"), out=out), ValueError, "opaque"),
    (lambda out: opslib.copy(X, "c8", out=out), ValueError, "are c64, but the destination's"),
    (lambda out: opslib.copy(X.T, "c8", out=out.astype("c8")), ValueError, "copy: .*destination"),
    (lambda out: opslib.copy(X, out=out, threads=0), ValueError, "threads is 0"),
    (lambda out: opslib.copy(X.astype(object), out=out), TypeError, "source has dtype object"),
    (lambda out: opslib.copy(np.zeros(1, "f4, O"), out=out), TypeError, "refer to objects"),
    (lambda out: opslib.copy(np.zeros(1, []), out=out), TypeError, "no bytes"),
    (lambda out: opslib.copy(X.tolist(), out=out), TypeError, "source is of type list"),
    (lambda out: opslib.copy(None, out=out), TypeError, "source is of type NoneType"),
    (lambda out: opslib.copy(X, object, out=out), TypeError, "object"),
    (lambda out: opslib.copy(X, "float33", out=out), TypeError, "float33"),
    (lambda out: opslib.copy(DATES, "f4", out=out), TypeError, "cast: .*opaque"),
    (lambda out: opslib.cast("f4")(X.astype(complex), out=out), TypeError, "cast: .*c128"),
    (lambda out: opslib.slice[3](X, out=out), IndexError, "slice: .*3"),
    (lambda out: opslib.slice[::0](X, out=out), ValueError, "slice: .*step"),
    (lambda out: opslib.permute(0, 0)(X, out=out), ValueError, "permute: axis 0 appears twice"),
    (lambda out: (opslib.flip(0) | opslib.reshape(5))(X, out=out), ValueError, "^step 2, reshape"),
    (lambda out: opslib.rearrange(X, "a b -> a c", out=out), ValueError, "rearrange: "),
    (
        lambda out: opslib.rearrange(X, "(a p) b -> a p b", p=2, out=out),
        ValueError,
        "multiple of 2",
    ),
    (lambda out: opslib.rearrange(X, out=out), TypeError, "a pattern"),
    (lambda out: opslib.affine([1, 2], axis=0)(X, out=out), ValueError, "2 scales"),
]


@pytest.mark.parametrize(("call", "kind", "message"), CALLS)
def test_a_refusal_names_its_cause_and_writes_nothing(call, kind, message):
    out = np.full((3, 4), -1, np.float32)
    with pytest.raises(kind, match=message):
        call(out)
    assert (out == -1).all()


@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda: opslib.slice[[0, 1]], TypeError, r"not \[0, 1\]"),
        (lambda: opslib.slice[np.array([2])], TypeError, "not array"),
        (lambda: opslib.slice[True], TypeError, "not True"),
        (lambda: opslib.slice[0.5:], TypeError, "float"),
        (lambda: opslib.slice[10**30], IndexError, "cannot fit"),
        (lambda: opslib.roll(10**30, 0), ValueError, "cannot fit"),
        (lambda: opslib.permute(0, 1.0), TypeError, "float"),
        (lambda: opslib.rearrange("a -> a", a=1.5), TypeError, "axis 'a' is 1.5"),
        (lambda: opslib.pad(1, 1, "mirror"), ValueError, "not 'mirror'"),
        (lambda: opslib.cast("U3"), TypeError, "U3"),
        (lambda: opslib.flip(0) | 1, TypeError, "unsupported operand"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused_at_once(make, kind, message):
    with pytest.raises(kind, match=message):
        make()


def test_a_bad_out_is_refused():
    frozen = np.zeros_like(X)
    frozen.flags.writeable = False
    repeated = np.lib.stride_tricks.as_strided(np.zeros(4, np.float32), (3, 4), (0, 4))
    for x, out, kind, message in [
        (X, frozen, ValueError, "read-only"),
        (X[0, 1], np.float32(0), ValueError, "read-only"),
        (X, repeated, ValueError, "destination"),
        (X, np.zeros((3, 4), object), TypeError, "destination has dtype object"),
        (DATES + 1, np.zeros((3, 4), "M8[ms]"), ValueError, r"datetime64\[s\].*datetime64\[ms\]"),
        (X, bytearray(48), TypeError, "destination is of type bytearray"),
    ]:
        with pytest.raises(kind, match=message):
            opslib.copy(x, out=out)
        assert not any(np.asarray(out).astype(bool).flat)


def test_a_step_is_counted_alike_in_either_byte_order():
    chain = opslib.cast("f4") | opslib.permute(0, 0)
    for x in (X, X.astype(">f4")):
        with pytest.raises(ValueError, match="^step 2, permute"):
            chain(x, out=X.copy())


def test_a_result_that_no_memory_holds_is_refused():
    with pytest.raises(MemoryError):
        opslib.broadcast(2**50, 3, 4)(X)
    with pytest.raises(ValueError, match="too big"):
        opslib.broadcast(2**40, 2**40, 3, 4)(X)


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 1 has at most 32 axes")
def test_too_many_axes_are_refused():
    x = np.zeros((1,) * 33)
    opslib.copy(x[0], out=x[0].copy())
    for out in (None, x.copy()):
        with pytest.raises(ValueError, match="33"):
            opslib.copy(x, out=out)


def test_a_missing_ml_dtypes_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(TypeError, match="bfloat16 only with the package ml_dtypes"):
        opslib.copy(X, "bfloat16")


def test_no_call_keeps_a_reference():
    x, out = np.zeros(3, ">i4"), np.zeros(3, ">i4")
    watched = (x, out, x.dtype, np.dtype("f2"))
    before = [sys.getrefcount(each) for each in watched]
    for _ in range(10):
        opslib.copy(x), opslib.copy(x, "f2"), opslib.copy(x, ">f2"), opslib.copy(x, out=out)
        with pytest.raises(ValueError, match="destination"):
            opslib.copy(x[1:], out=out)
    assert [sys.getrefcount(each) for each in watched] == before
