"""The contenders in Python, by the names that the suites call them. Each runs on one thread."""

import importlib
import timeit
from collections.abc import Callable

import numpy as np
import torch
from onnx_session import bound_session
from problem import Problem, Runner


def loop(statement: str, first: str = "pass", **names: object) -> Runner:
    """Compile a loop around a statement, so that no call of a wrapper is timed with it."""
    return timeit.Timer(statement, first, globals=names).timeit


def on_arrays(statement: str, problem: Problem, first: str = "pass", **names: object) -> Runner:
    """Loop over a statement that reads `view` and writes `out`."""
    return loop(statement, first, view=problem.view(), out=problem.destination(), **names)


def allocating(expression: str, problem: Problem, **names: object) -> Runner:
    """Loop over an expression that gives a new array. One result goes to the check."""
    return on_arrays(expression, problem, f"out[...] = {expression}", **names)


def with_torch(problem: Problem) -> Runner | None:
    """Plan PyTorch's copy, which takes no negative step."""
    view = problem.view()
    if any(stride < 0 for stride in view.strides):
        return None
    torch.set_num_threads(1)
    out = torch.from_numpy(problem.destination())
    return loop("out.copy_(view)", view=torch.from_numpy(view), out=out)


def with_onnxruntime(problem: Problem) -> Runner:
    """Plan a run of a model that is bound to the two buffers."""
    session, binding = bound_session(problem)
    return loop("session.run_with_iobinding(binding)", session=session, binding=binding)


def module() -> object:
    """Import opslib, which only the suite python needs."""
    return importlib.import_module("opslib")


PLANNERS: dict[str, Callable[[Problem], Runner | None]] = {
    "numpy": lambda problem: on_arrays("np.copyto(out, view)", problem, np=np),
    "numpy_new": lambda problem: allocating("np.ascontiguousarray(view)", problem, np=np),
    "opslib": lambda problem: on_arrays("opslib.copy(view, out=out)", problem, opslib=module()),
    "opslib_new": lambda problem: allocating("opslib.copy(view)", problem, opslib=module()),
    "torch": with_torch,
    "onnxruntime": with_onnxruntime,
}
