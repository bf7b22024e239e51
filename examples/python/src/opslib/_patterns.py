"""einops' two functions, which run at once on an array or give an Op for a chain."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, cast, overload

from . import _core
from ._core import Op

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._core import _NumPy, _Out, _SomeTensor, _Tensor


class _ByPattern(Protocol):
    @overload
    def __call__(self, pattern: str, /, **lengths: SupportsIndex) -> Op: ...
    @overload
    def __call__(
        self, x: _NumPy, /, pattern: str, *, out: None = None, **lengths: SupportsIndex
    ) -> NDArray[Any]: ...
    @overload
    def __call__(
        self, x: _SomeTensor, /, pattern: str, *, out: None = None, **lengths: SupportsIndex
    ) -> _SomeTensor: ...
    @overload
    def __call__(
        self, x: _NumPy | _Tensor, /, pattern: str, *, out: _Out, **lengths: SupportsIndex
    ) -> _Out: ...


def _by_pattern(name: str, make: Callable[..., Op]) -> _ByPattern:
    # The same pattern gives the same Op, so that its plans are found again.
    op_for = lru_cache(typed=True)(make)

    def function(x: Any, /, pattern: str | None = None, **keywords: Any) -> Any:
        if pattern is None and isinstance(x, str):
            return op_for(x, **keywords)
        if not isinstance(pattern, str):
            raise TypeError(f"{name}: give an array and then a pattern, or only a pattern")
        out, threads = keywords.pop("out", None), keywords.pop("threads", 1)
        return op_for(pattern, **keywords)(x, out=out, threads=threads)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As einops.{name}, with out= and threads=. A pattern alone gives an Op."
    return cast(_ByPattern, function)


rearrange = _by_pattern("rearrange", _core.rearrange)
repeat = _by_pattern("repeat", _core.repeat)
