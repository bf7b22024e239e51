"""Writes small safetensors files, and checks what the example, the argument, says of them."""

import json
import math
import random
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

PROGRAM = sys.argv.pop()
Matrix = list[list[float]]


class Tensor(NamedTuple):
    dtype: str
    shape: list[int]
    data: bytes


def to_bfloat16(value: float) -> float:
    fraction, exponent = math.frexp(value)
    return math.copysign(math.ldexp(round(fraction * 256), exponent - 8), value)


def to_float(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def encoded(dtype: str, values: list[float]) -> bytes:
    if dtype == "BF16":
        return b"".join(struct.pack("<f", to_bfloat16(value))[2:] for value in values)
    code = {"F16": "e", "F32": "f", "F64": "d"}[dtype]
    return struct.pack(f"<{len(values)}{code}", *values)


def stored(dtype: str, matrix: Matrix) -> Tensor:
    values = [value for row in matrix for value in row]
    return Tensor(dtype, [len(matrix), len(matrix[0])], encoded(dtype, values))


def transposed(dtype: str, matrix: Matrix) -> bytes:
    return encoded(dtype, [value for column in zip(*matrix) for value in column])


def quantized(matrix: Matrix) -> bytes:
    scales, codes = [], []
    for row in matrix:
        for at in range(0, len(row), 32):
            block = [to_float(value) for value in row[at : at + 32]]
            scale = to_bfloat16(to_float(max(abs(value) for value in block) / 7))
            scales.append(scale)
            codes += [round(to_float(value / scale)) % 16 if scale else 0 for value in block]
        codes += [0] * (len(row) % 2)
    pairs = zip(codes[::2], codes[1::2])
    return encoded("BF16", scales) + bytes(low | high << 4 for low, high in pairs)


def summary(data: bytes) -> str:
    checksum = 0x811C9DC5
    for byte in data:
        checksum = (checksum ^ byte) * 0x01000193 % 2**32
    return f"{len(data)} bytes, checksum {checksum:08x}"


def framed(header: object, data: bytes = b"") -> bytes:
    """Pads the header so that the data begins at an odd address."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    text += b" " * ((1 - len(text)) % 8)
    return struct.pack("<Q", len(text)) + text + data


def file_of(tensors: dict[str, Tensor]) -> bytes:
    header: dict[str, object] = {"__metadata__": {"format": "pt"}}
    data = b""
    for name, (dtype, shape, own) in tensors.items():
        offsets = [len(data), len(data) + len(own)]
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": offsets}
        data += own
    return framed(header, data)


def entry(**changes: object) -> dict[str, object]:
    return {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]} | changes


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)


class Example(unittest.TestCase):
    def setUp(self) -> None:
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory()), "a model.safetensors")
        self.dice = random.Random(1)

    def matrix(self, dtype: str, rows: int, columns: int) -> Matrix:
        """Has only values of that type."""
        values = [self.dice.uniform(-9, 9) for _ in range(rows * columns)]
        if dtype != "F64":
            values = list(map(to_float if dtype == "F32" else to_bfloat16, values))
        return [values[at : at + columns] for at in range(0, len(values), columns)]

    def check(self, mode: str, cases: dict[str, tuple[Tensor, bytes]]) -> None:
        contents = file_of({name: tensor for name, (tensor, _) in cases.items()})
        self.path.write_bytes(contents)
        ran = run(self.path, mode)
        self.assertEqual((ran.returncode, ran.stderr), (0, ""))
        found = dict(re.findall(r"^(.*): .* -> .*, (\d+ bytes, .*)$", ran.stdout, re.MULTILINE))
        self.assertEqual(found, {name: summary(data) for name, (_, data) in cases.items()})
        self.assertIn(f"tensors: {len(cases)},", ran.stdout)
        self.assertEqual(self.path.read_bytes(), contents)

    def expect_refusal(self, cause: str, *arguments: str | Path, code: int = 1) -> None:
        with self.subTest(cause):
            ran = run(*arguments)
            self.assertEqual((ran.returncode, ran.stdout), (code, ""))
            self.assertIn(cause, ran.stderr)

    def test_converts_matrices_of_floats(self) -> None:
        shapes = [("F32", 5, 64), ("F32", 1, 1), ("F32", 70, 45), ("F16", 3, 33), ("BF16", 9, 70)]
        shapes.append(("F64", 130, 1025))  # three bands
        given = {f"{dtype} {n}": (dtype, self.matrix(dtype, m, n)) for dtype, m, n in shapes}
        given["zeros"] = ("F32", [[0.0] * 32 + [1.0, -2.0]])
        for mode in ["f16", "bf16", "int4"]:
            cases = {}
            for name, (dtype, matrix) in given.items():
                result = quantized(matrix) if mode == "int4" else transposed(mode.upper(), matrix)
                cases[name] = (stored(dtype, matrix), result)
            with self.subTest(mode):
                self.check(mode, cases)

    def test_only_transposes_other_matrices(self) -> None:
        dtypes = {
            1: "BOOL U8 I8 F8_E4M3 F8_E4M3FNUZ F8_E5M2 F8_E5M2FNUZ F8_E8M0",
            2: "U16 I16",
            4: "U32 I32",
            8: "U64 I64 C64",
        }
        cases = {}
        for size, names in dtypes.items():
            a, b, c, d, e, f = (self.dice.randbytes(size) for _ in range(6))
            for dtype in names.split():
                cases[dtype] = (Tensor(dtype, [2, 3], a + b + c + d + e + f), a + d + b + e + c + f)
        self.check("f16", cases)
        self.check("int4", {name: (tensor, tensor.data) for name, (tensor, _) in cases.items()})

    def test_copies_the_rest(self) -> None:
        tensors = {
            "scalar": Tensor("F32", [], b"abcd"),
            "no rows": Tensor("F32", [0, 2**63 - 1], b""),
            "no columns": Tensor("F32", [2**50, 0], b""),
            "two bands": Tensor("U8", [2**20 + 5], self.dice.randbytes(2**20 + 5)),
            "rank 40": Tensor("F16", [1] * 39 + [2], b"efgh"),
            "fp4": Tensor("F4", [2, 3], b"ijk"),
            "fp6": Tensor("F6_E2M3", [2, 2], b"lmn"),
            "größe": Tensor("F6_E3M2", [4], b"opq"),
        }
        for mode in ["f16", "int4"]:
            self.check(mode, {name: (tensor, tensor.data) for name, tensor in tensors.items()})
            self.check(mode, {})

    def test_peak_is_near_the_result(self) -> None:
        size = 128 << 20
        matrix = entry(dtype="F64", shape=[8192, 2048], data_offsets=[0, size])
        with self.path.open("wb") as file:
            file.write(framed({"w": matrix}))
            file.truncate(file.tell() + size)
        for mode, result in [("f16", 32), ("int4", 9)]:
            last = run(self.path, mode).stdout.splitlines()[-1]
            figures = {name: float(n) for name, n in re.findall(r"(\w+): ([\d.]+)", last)}
            self.assertEqual((figures["file"], figures["result"]), (128, result))
            self.assertGreater(figures["time"], 0)
            self.assertTrue(result < figures["peak"] < result + 32, last)

    def test_refuses_bad_entries(self) -> None:
        for given, cause in [
            (7, "it has no string 'dtype'"),
            (entry(dtype=32), "it has no string 'dtype'"),
            (entry(dtype="f32"), 'the dtype "f32" is unknown'),
            ({"dtype": "F32"}, "it has no list 'shape'"),
            (entry(data_offsets="0, 24"), "it has no list 'data_offsets'"),
            (entry(shape=[2**62, 4]), f"the size of the shape [{2**62},4] overflows"),
            (entry(shape=[2, 2]), "F32 [2,2] needs 16 bytes, but its offsets span 24"),
            (entry(dtype="F4", shape=[3]), "F4 [3] is not a whole number of bytes"),
            (entry(data_offsets=[24]), "the data_offsets [24] are not a begin and an end"),
            (entry(data_offsets=[24, 0]), "the data_offsets [24,0] are not a begin and an end"),
            (entry(data_offsets=[8, 32]), "it ends at byte 32 of the data, which has only 24"),
        ]:
            self.path.write_bytes(framed({"w": given}, bytes(24)))
            self.expect_refusal(f"{self.path}: tensor 'w': {cause}", self.path, "f16")

    def test_refuses_bad_numbers(self) -> None:
        for key in ["shape", "data_offsets"]:
            for number in [-1, 2.5, 2**63, 1e30, "3", None, [3]]:
                self.path.write_bytes(framed({"w": entry(**{key: [0, number]})}, bytes(24)))
                shown = "a nested value" if number == [3] else json.dumps(number)
                cause = f"'{key}' must have whole numbers from 0 to 2^63 - 1, but has {shown}"
                self.expect_refusal(cause, self.path, "f16")

    def test_refuses_bad_files(self) -> None:
        whole = framed({"w": entry()}, bytes(24))
        for contents, cause in [
            (b"", "it has 0 bytes, too few for a safetensors file"),
            (whole[:7], "it has 7 bytes, too few"),
            (whole[:30], "the header's length is 65, but only 22 bytes follow"),
            (whole[:-1], "ends at byte 24 of the data, which has only 23: the file is truncated"),
            (whole + b"\n", "the tensors end at byte 24 of the data, which has 25"),
            (b"\xff" * 9, f"the header's length is {2**64 - 1}, but only 1"),
            (bytes(8), "the header is not valid JSON"),
            (framed(b'{"w": '), "the header is not valid JSON"),
            (framed([]), "the header is a JSON array, not an object"),
            (framed({"a": entry(), "b": entry()}, bytes(24)), "but those before it end at 24"),
            (framed({"w": entry(data_offsets=[4, 28])}, bytes(28)), "'w' begins at byte 4"),
        ]:
            self.path.write_bytes(contents)
            self.expect_refusal(cause, self.path, "f16")

    def test_refuses_to_quantize_what_is_not_finite(self) -> None:
        for value in [math.nan, -math.inf]:
            self.path.write_bytes(file_of({"w": stored("F32", [[1, 2], [value, 3]])}))
            self.expect_refusal("tensor 'w': row 1 has a NaN or an infinity", self.path, "int4")

    def test_refuses_bad_arguments(self) -> None:
        self.expect_refusal(f"{self.path}: cannot read it: No such file", self.path, "f16")
        self.expect_refusal("cannot read it: Is a directory", self.path.parent, "f16")
        self.expect_refusal("'f12' is not a mode\nusage:", self.path, "f12", code=2)
        self.expect_refusal("give a file and a mode\nusage:", self.path, code=2)
        self.assertIn("usage:", run("--help").stdout)


if __name__ == "__main__":
    unittest.main()
