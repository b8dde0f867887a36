"""Install kbgraph as users do, and run the tutorial and the demo: python -m tests.packaged

Everything runs outside the checkout, in a path with spaces, with an empty cache, and not as root.
The complete installs borrow this environment's dependencies, since PyTorch is gigabytes.
The small one is real, and is made while the tutorial runs.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.test_docs import ROOT, blocks
from tests.wikibase import StandIn

DEPENDENCIES = sysconfig.get_path("purelib")
SMALL_LIMIT = 10**9  # bytes
# In the home that the tutorial left, whose model the complete install has trained.
ON_THE_SMALL_INSTALL = r"""
export KBGRAPH_HOME="$PWD/lighthouses"
refused() {
  said=$("$@" 2>&1) && exit 1
  [[ $said == "Error: "*"needs PyTorch"*"pip install ." ]] || { echo "$*: $said"; exit 1; }
}
python -c "import importlib.util as u, mcp; assert not u.find_spec('torch')"
kbgraph explain Q100
kbgraph ask "which country is the tower of hercules in"
kbgraph topics --refit
kbgraph report
python -c "import pandas; pandas.DataFrame({'id': ['a'], 'size': [1]}).to_parquet('a.parquet')"
kbgraph load a.parquet --dry-run
kbgraph run
kbgraph watch --every 1s 2> watch.log &
until [ -s watch.log ]; do sleep 0.2; done
sleep 2
kill $! && wait $!
refused kbgraph train
refused kbgraph evaluate .
refused kbgraph reason suggest
"""


def ordinary_user():
    """A Python, and how to run it. Root's own Python may be in a folder that others cannot read."""
    if os.geteuid():
        return sys.executable, {}
    nobody = {"user": 65534, "group": 65534, "extra_groups": []}
    probe = f"import sys; sys.path.append({DEPENDENCIES!r}); import msgspec"
    for python in (os.path.realpath(sys.executable), shutil.which("python3", path=os.defpath)):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([python or "", "-c", probe], cwd="/", check=True, **nobody)
            return python, nobody
    print("No other user can read this environment, so these checks run as root.")
    return sys.executable, {}


def install(python, folder, requirement):
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(DEPENDENCIES)
    pip = [folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--ignore-installed"]
    subprocess.run([*pip, "--no-deps", "--no-build-isolation", requirement], check=True, cwd=folder)
    return folder / "bin"


def install_small(python, folder):
    """As `make small` does. A distribution's Python may lack ensurepip, so ours brings pip."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    own = folder / "bin" / "python"
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", own, "install", "-q", "pip"], check=True
    )
    subprocess.run([own, ROOT / "scripts" / "install_small.py"], check=True, cwd=folder)
    return folder / "bin"


def size_on_disk(folder):
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


def fill(wiki):
    """Made-up lighthouses with half a year of edits."""
    rng, now = random.Random(0), datetime.now(UTC)
    long_ago = {"at": now - timedelta(days=400)}
    wiki.edit("P31", label="instance of", datatype="wikibase-item", **long_ago)
    wiki.edit("P17", label="country", datatype="wikibase-item", **long_ago)
    wiki.edit("P1030", label="light characteristic", datatype="string", **long_ago)
    wiki.edit("Q39715", label="lighthouse", **long_ago)
    wiki.edit("Q29", label="Spain", **long_ago)
    names = ["Tower of Hercules", "Lighthouse of Alexandria", *(f"Light {n}" for n in range(118))]
    for number, name in enumerate(names, 100):
        about = rng.choice(("stone tower on a cape", "harbour light", "ruined beacon"))
        wiki.edit(f"Q{number}", label=name, description=about, P31="Q39715", P17="Q29", **long_ago)
    for day in range(200, 1, -1):
        lighthouse = f"Q{100 + int(120 * rng.random() ** 2)}"
        wiki.edit(lighthouse, P1030=f"Fl {day}s", at=now - timedelta(days=day))


def main():
    python, user = ordinary_user()
    with tempfile.TemporaryDirectory(prefix="kbgraph check ") as name, StandIn() as wiki:
        folder = Path(name)
        (work := folder / "my work").mkdir()
        folder.chmod(0o755)
        work.chmod(0o777)
        build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
        subprocess.run(build, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
        wheel = install(python, folder / "from wheel", next(folder.glob("*.whl")))
        checkout = install(python, folder / "from git", f"git+{ROOT.as_uri()}")
        unset = ("KBGRAPH_", "XDG_", "HF_HOME", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
        env = {key: value for key, value in os.environ.items() if not key.startswith(unset)}
        env |= {"HOME": str(work), "WIKI": wiki.url, "KBGRAPH_CONTACT": "tests@example.org"}
        # This user cannot write beside the code, and bytecode counts toward an install's size.
        env["PYTHONPYCACHEPREFIX"] = str(work / "bytecode")

        def shell(programs, script):
            path = {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
            command = ["bash", "-euo", "pipefail", "-c", f"trap 'kbgraph db stop' EXIT\n{script}"]
            done = subprocess.run(
                command, cwd=work, env=env | path, stdout=subprocess.PIPE, text=True, **user
            )
            assert done.returncode == 0, done.stdout
            return done.stdout

        fill(wiki)
        with ThreadPoolExecutor(1) as pool:
            installing = pool.submit(install_small, python, folder / "from the small install")
            said = shell(wheel, "".join(blocks(ROOT / "docs" / "tutorial.md", "sh")))
        assert "Tower of Hercules" in said and '"outcome": "done"' in said, said
        print("The tutorial ran from the wheel.")
        small = installing.result()
        said = shell(small, ON_THE_SMALL_INSTALL)
        assert "Likeliest to change" in said and "Spain" in said, said
        assert '"outcome": "done"' in said, said
        bytecode = size_on_disk(work / "bytecode" / small.parent.relative_to(small.anchor))
        size = size_on_disk(small.parent) + bytecode
        assert bytecode and size < SMALL_LIMIT, size
        print(f"The small install takes {size / 1e6:.0f} MB, and used the tutorial's model.")
        for programs in (checkout, small):
            flagged = "MATCH (e:Tracked) WHERE e.predicted_update RETURN e.label"
            ask = (
                f'kbgraph --home "$HOME/.local/share/kbgraph/demo" query "{flagged}" --format json'
            )
            said = shell(programs, f"kbgraph demo\n{ask} > flagged.json")
            count = len(json.loads((work / "flagged.json").read_text()))
            assert count and "synthetic" in said and f"\n{count} of " in said, said
            print(f"The demo ran {programs.parent.name}.")


if __name__ == "__main__":
    main()
