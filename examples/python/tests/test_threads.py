import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opslib
import pytest
from arrays import assert_same_bits, noise


@pytest.mark.parametrize("threads", [2, 3, 1000])
def test_any_number_of_threads_gives_the_same(threads):
    x = noise(1, (3, 700, 900), np.int16).transpose(2, 0, 1)
    assert_same_bits(opslib.copy(x, threads=threads), x)
    assert_same_bits(opslib.cast("f4")(x, threads=threads), x.astype("f4"))


def test_python_threads_share_an_op_and_its_plans():
    op = opslib.permute(1, 0) | opslib.cast("f4")

    def check(seed):
        x = noise(seed, (100 + seed % 100, 200), np.uint8)
        assert_same_bits(op(x), x.T.astype("f4"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, range(400)))


@pytest.mark.parametrize("side", [500, 1500])  # with a remembered plan, and without
def test_another_thread_runs_during_a_call(side):
    x = np.ones((side, side), np.float32)
    out, start, ran = np.empty_like(x), threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(start.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a release lets it run
    try:
        other.start()
        start.set()
        for _ in range(1000):
            if not ran:
                opslib.copy(x.T, out=out)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_program_ends_while_a_daemon_thread_is_in_a_call():
    program = """
import threading, numpy as np, opslib
x, started = np.ones((300, 300)), threading.Event()
def work():
    while opslib.copy(x.T).size:
        started.set()
threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    subprocess.run([sys.executable, "-B", "-c", program], check=True)
