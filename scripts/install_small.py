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
# Parts of other wheels that kbgraph never uses: tests, C++ headers, Arrow's RPC, Jupyter's plugin.
UNUSED = (
    *(f"{package}/**/tests" for package in ("pandas", "pyarrow", "scipy", "sklearn")),
    *("pyarrow/include", "pyarrow/*flight*.so*", "plotly/labextension"),
)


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
    packages = Path(sysconfig.get_path("platlib"))
    for path in [path for pattern in UNUSED for path in packages.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
