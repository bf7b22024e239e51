import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import opslib

FOLDER = Path(__file__).parent.parent

TYPED_PROGRAM = """
from typing import Any
import numpy as np
from numpy.typing import NDArray
import opslib

class Tensor:
    def data_ptr(self) -> int: return 0

x = np.zeros((2, 3))
op: opslib.Op = opslib.slice[1:, ..., None] | opslib.rearrange("(a p) b -> p a b", p=2)
a: NDArray[Any] = opslib.copy(x, np.float16, threads=2)
b: Tensor = opslib.rearrange(Tensor(), "a b -> b a")
c: Tensor = (op | opslib.cast("float16"))(x, out=Tensor())
# Under --strict, each of these is an error unless the line has one.
opslib.copy([1, 2])  # type: ignore
opslib.pad(1, 1, "mirror")  # type: ignore
d: Tensor = op(x)  # type: ignore
"""


def test_the_version_is_the_librarys():
    assert f'version = "{opslib.__version__}"' in (FOLDER / "pyproject.toml").read_text()


def test_the_stubs_declare_what_the_module_has():
    stubs = Path(opslib.__file__).with_name("_core.pyi").read_text()
    declared = set(re.findall(r"^(?:def |class |)([A-Za-z]\w*)[(:]", stubs, re.MULTILINE))
    assert declared == {name for name in vars(opslib._core) if not name.startswith("_")}


def test_the_stubs_type_a_program(tmp_path):
    # Beside the package, mypy finds it whether it is installed or only built.
    (tmp_path / "opslib").symlink_to(Path(opslib.__file__).parent)
    assert (tmp_path / "opslib" / "py.typed").exists()
    command = [sys.executable, "-m", "mypy", "--strict", "-c", TYPED_PROGRAM]
    subprocess.run(command, cwd=tmp_path, check=True)


def test_the_readme_runs():
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (FOLDER / "README.md").read_text(), re.DOTALL):
        exec(block, names)  # noqa: S102
    assert (names["planes"].shape, names["planes"].dtype) == ((3, 640, 640), np.float16)
