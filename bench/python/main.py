"""Run the CPU's suites with contenders in Python: main.py MODULE [ARGUMENT]...

bench/run starts this. The suites check, time and report, and call back to plan and to run.
"""

import ctypes
import json
import os
import platform
import signal
import sys
import traceback
from importlib.metadata import version

from contenders import PLANNERS
from problem import Problem, Runner

# These mirror bench/peers/python.hpp.
FAILED, DONE, UNABLE = range(3)
PLAN = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p
)
RUN = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_int64)


class Interpreter(ctypes.Structure):
    """What the suites are given."""

    _fields_ = (("versions", ctypes.c_char_p), ("plan", PLAN), ("run", RUN))


runners: dict[bytes, Runner] = {}


def plan(contender: bytes, task: bytes, src: int, dst: int) -> int:
    """Prepare a contender for a problem between two addresses."""
    try:
        problem = Problem(src=src, dst=dst, **json.loads(task)).in_numbers()
        runner = PLANNERS[contender.decode()](problem)
    except BaseException:  # noqa: BLE001, as ctypes would return an arbitrary outcome
        traceback.print_exc()
        return FAILED
    if runner is None:
        return UNABLE
    runners[contender] = runner
    return DONE


def run(contender: bytes, times: int) -> int:
    """Solve the contender's problem so many times."""
    try:
        runners[contender](times)
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
        return FAILED
    return DONE


def main() -> None:
    """Hand the command line over to the suites."""
    # Python's own handler would only fail the case that is running.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Local, so that PyTorch keeps its own oneDNN and the suites keep theirs.
    suites = ctypes.CDLL(sys.argv[1], mode=ctypes.RTLD_LOCAL)
    versions = (
        f"Python {platform.python_version()}, NumPy {version('numpy')}, "
        f"PyTorch {version('torch')}, ONNX Runtime {version('onnxruntime')}"
    )
    interpreter = Interpreter(versions.encode(), PLAN(plan), RUN(run))
    words = [os.fsencode(word) for word in sys.argv[1:]]
    argv = (ctypes.c_char_p * (len(words) + 1))(*words)
    sys.exit(suites.opslib_bench_main(len(words), argv, ctypes.byref(interpreter)))


if __name__ == "__main__":
    main()
