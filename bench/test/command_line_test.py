"""Runs the program that lists kernels, whose path is the argument, as a user would."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop()
CROP = ["--dtype", "u8", "--shape", "40,50,3", "--slice", "4:36, 9:41, ::-1", "--perm", "2,0,1"]


def run(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [PROGRAM, "--rounds", "1", "--turn-ms", "0", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def kernels_shown(*arguments: str) -> list[str]:
    rows = [line.split(maxsplit=5) for line in run(*arguments).stdout.splitlines()]
    return [row[5] for row in rows if row[:1] == ["1/1"]]


class CommandLine(unittest.TestCase):
    def test_shows_every_kernel(self) -> None:
        shown = kernels_shown(*CROP)
        self.assertEqual(shown[0], "memcpy")
        self.assertTrue(shown[1].endswith(" (chosen)"))
        self.assertIn("gather", shown)
        self.assertEqual(shown[-1], "reference")

    def test_shows_what_is_asked_for(self) -> None:
        self.assertEqual(kernels_shown(*CROP, "--kernel=gather"), ["memcpy", "gather"])
        self.assertEqual(
            kernels_shown(*CROP, "--backend", " reference"), ["memcpy", "reference (chosen)"]
        )

    def test_forces_a_tuning(self) -> None:
        for typed, name in [("zen", "zen"), (" Xeon ", "xeon"), ("generic", "generic")]:
            with self.subTest(typed):
                self.assertIn(f"tuned for {name})", run(*CROP, "--tuning", typed).stdout)

    def test_json_has_a_benchmark_per_kernel(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "out.json")
            shown = kernels_shown(*CROP, "--json", str(path))
            benchmarks = json.loads(path.read_text(encoding="utf-8"))["benchmarks"]
        self.assertCountEqual(
            [entry["name"] for entry in benchmarks],
            [f"kernels/problem/{kernel.split()[0]}" for kernel in shown],
        )
        for entry in benchmarks:
            self.assertEqual(entry["time_unit"], "ns")
            self.assertAlmostEqual(entry["bytes_per_second"] * entry["real_time"] / 1e9, 3072, 3)

    def test_names_the_cause(self) -> None:
        faults: list[tuple[list[str], str]] = [
            ([], "give a problem with --shape"),
            (["--shape", "2,", "3"], "put a value that has spaces in quotes"),
            (["--shape", "2,3", "--perm", "0,2"], "axis 2"),
            (["--shape", "2,3", "--broadcast", "2,x"], "broadcast: 'x'"),
            (["--shape", "2,3", "--broadcast", "2,6"], "broadcast"),
            (["--shape", "2,3", "--to", "nhwc"], "does not fit the shape 2,3"),
            ([*CROP, "--kernel", "zeros"], "not among those that can run this"),
            ([*CROP, "--backend", "reference", "--threads", "2"], "runs on one thread"),
            ([*CROP, "--tuning", "m1"], "'m1' is not one of generic zen xeon zen5"),
            ([*CROP, "--json", "no/such/folder.json"], "cannot write"),
        ]
        for arguments, cause in faults:
            with self.subTest(cause):
                outcome = run(*arguments)
                self.assertEqual(outcome.returncode, 1)
                self.assertIn(cause, outcome.stdout + outcome.stderr)


unittest.main()
