"""A problem as a session of ONNX Runtime."""

import math
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
from problem import Problem

# Its operators move elements by their size. Not all take complex numbers or f16.
STAND_INS = {"f16": (1, "i16"), "bf16": (1, "i16"), "c64": (1, "f64"), "c128": (2, "f64")}
BEFORE_THE_FIRST = -(2**63)

# An operator, and its constant inputs.
Step = tuple[str, list[list[int]]]


def slice_inputs(problem: Problem) -> tuple[list[list[int]], list[int]]:
    """Give the starts, ends, axes and steps of Slice, and the shape of its result."""
    rank = len(problem.shape)
    pitches = [math.prod(problem.shape[axis + 1 :]) for axis in range(rank)]
    starts = [problem.offset // pitch % whole for pitch, whole in zip(pitches, problem.shape)]
    counts, steps = [1] * rank, [1] * rank
    for extent, stride in zip(problem.extents, problem.strides):
        if extent > 1:
            axis = next(axis for axis in range(rank) if pitches[axis] <= abs(stride))
            counts[axis], steps[axis] = extent, stride // pitches[axis]
    ends = [start + count * step for start, count, step in zip(starts, counts, steps)]
    ends = [end if end >= 0 else BEFORE_THE_FIRST for end in ends]
    return [starts, ends, list(range(rank)), steps], counts


def steps_of(problem: Problem) -> list[Step]:
    """Give only the operators that the problem needs, as each is a pass of its own."""
    inputs, counts = slice_inputs(problem)
    steps: list[Step] = []
    if counts != problem.shape or min(inputs[-1]) < 0:
        steps.append(("Slice", inputs))
    if counts != problem.extents:
        steps.append(("Reshape", [problem.extents]))
    if problem.repeated != problem.extents:
        steps.append(("Expand", [problem.repeated]))
    if problem.order != sorted(problem.order):
        steps.append(("Transpose", []))
    return steps or [("Identity", [])]


def model_of(problem: Problem) -> bytes:
    """Write the model, from the tensor 'src' to the tensor 'dst'."""
    steps = steps_of(problem)
    tensors = ["src", *(operator for operator, _ in steps[:-1]), "dst"]
    nodes, constants = [], []
    for (operator, inputs), before, after in zip(steps, tensors, tensors[1:]):
        names = [f"{operator}_{number}" for number in range(len(inputs))]
        for name, values in zip(names, inputs):
            constants.append(onnx.numpy_helper.from_array(np.array(values, np.int64), name))
        order = problem.order if operator == "Transpose" else None
        nodes.append(onnx.helper.make_node(operator, [before, *names], [after], perm=order))
    number = onnx.helper.np_dtype_to_tensor_dtype(problem.source().dtype)
    graph = onnx.helper.make_graph(
        nodes,
        "problem",
        [onnx.helper.make_tensor_value_info("src", number, problem.shape)],
        [onnx.helper.make_tensor_value_info("dst", number, problem.destination().shape)],
        constants,
    )
    model = onnx.helper.make_model_gen_version(
        graph, opset_imports=[onnx.helper.make_opsetid("", 21)]
    )
    return bytes(model.SerializeToString())


def bound_session(problem: Problem) -> tuple[object, object]:
    """Give a session on one thread, and its binding to the problem's buffers."""
    if problem.dtype in STAND_INS:
        parts, dtype = STAND_INS[problem.dtype]
        problem = problem.cut_into(parts, dtype) if parts > 1 else replace(problem, dtype=dtype)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model_of(problem), options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    number = problem.source().dtype
    binding.bind_input("src", "cpu", 0, number, problem.shape, problem.src)
    binding.bind_output("dst", "cpu", 0, number, problem.destination().shape, problem.dst)
    return session, binding
