"""Rearranges NumPy arrays and PyTorch tensors at close to the speed of memcpy."""

from ._core import (
    Op,
    __version__,
    affine,
    broadcast,
    cast,
    copy,
    flip,
    instruction_set,
    pad,
    permute,
    reshape,
    roll,
    slice,
    tile,
    window,
)
from ._patterns import rearrange, repeat

__all__ = [
    "Op",
    "__version__",
    "affine",
    "broadcast",
    "cast",
    "copy",
    "flip",
    "instruction_set",
    "pad",
    "permute",
    "rearrange",
    "repeat",
    "reshape",
    "roll",
    "slice",
    "tile",
    "window",
]
