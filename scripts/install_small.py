"""Install kbgraph without PyTorch into the Python that runs this. `make small` and Docker do.

The dependencies are those of pyproject.toml, with the `mcp` extra, less the ones named here.
"""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LEFT_OUT = {"torch", "torch-geometric", "sentence-transformers"}
# Their wheels carry their own test suites, which nothing imports.
WITH_TESTS = ("pandas", "pyarrow", "scipy", "sklearn")


def requirements() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    listed = project["dependencies"] + project["optional-dependencies"]["mcp"]
    return [each for each in listed if re.split(r"[^\w.-]", each)[0] not in LEFT_OUT]


def main() -> None:
    if sys.prefix == sys.base_prefix:
        sys.exit("Run this with the Python of a virtual environment, as `make small` does.")
    # Bytecode would add 200 MB, mostly for modules that never run. Python compiles what it needs.
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--no-warn-conflicts"]
    for arguments in (requirements(), ["--no-deps", str(ROOT)]):
        if code := subprocess.run([*pip, *arguments]).returncode:
            sys.exit(code)
    for package in WITH_TESTS:
        for tests in list(Path(sysconfig.get_path("platlib"), package).rglob("tests")):
            shutil.rmtree(tests, ignore_errors=True)


if __name__ == "__main__":
    main()
