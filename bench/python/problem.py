"""A problem of the suites, as NumPy's arrays on their two buffers."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# Does the work so many times.
Runner: TypeAlias = Callable[[int], object]

# Types that not every library has move as others of their size.
NUMBERS = {
    "u8": "u1", "i8": "i1", "u16": "i2", "i16": "i2", "f16": "f2", "bf16": "f2", "u32": "i4",
    "i32": "i4", "f32": "f4", "u64": "i8", "i64": "i8", "f64": "f8", "c64": "c8", "c128": "c16",
}  # fmt: skip


@dataclass(frozen=True)
class Problem:
    """A slice, a broadcast and then a permutation, from one address to another."""

    src: int
    dst: int
    dtype: str
    shape: list[int]
    # The slice, in elements of the source.
    offset: int
    extents: list[int]
    strides: list[int]
    repeated: list[int]
    order: list[int]

    def in_numbers(self) -> "Problem":
        """Give the same problem with the channels of a pixel type as one more axis."""
        number, _, channels = self.dtype.partition("x")
        return self.cut_into(int(channels), number) if channels else self

    def cut_into(self, parts: int, dtype: str) -> "Problem":
        """Give the same problem with each element cut into parts along one more axis."""
        return Problem(
            self.src,
            self.dst,
            dtype,
            shape=[*self.shape, parts],
            offset=self.offset * parts,
            extents=[*self.extents, parts],
            strides=[*(stride * parts for stride in self.strides), 1],
            repeated=[*self.repeated, parts],
            order=[*self.order, len(self.order)],
        )

    def source(self) -> Array:
        """Give the whole source."""
        return self._array_at(self.src, self.shape)

    def destination(self) -> Array:
        """Give the whole destination."""
        return self._array_at(self.dst, [self.repeated[axis] for axis in self.order])

    def view(self) -> Array:
        """Give the view of the source that the destination is to be a copy of."""
        source = self.source()
        size = source.itemsize
        strides = [stride * size for stride in self.strides]
        part: Array = np.ndarray(self.extents, source.dtype, source, self.offset * size, strides)
        # Unlike a broadcast, this is writable, which PyTorch asks for.
        strides = list(np.broadcast_to(part, self.repeated).strides)
        return np.lib.stride_tricks.as_strided(part, self.repeated, strides).transpose(self.order)

    def _array_at(self, address: int, shape: list[int]) -> Array:
        dtype = np.dtype(NUMBERS[self.dtype])
        memory = (ctypes.c_char * (math.prod(shape) * dtype.itemsize)).from_address(address)
        return np.ndarray(shape, dtype, memoryview(memory))
