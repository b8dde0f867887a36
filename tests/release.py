"""The code of the first release, from the repository's history."""

import subprocess
from pathlib import Path

RELEASE = "46365cb"


def unpack_release(folder):
    """Python finds it first when it is run in this folder."""
    command = ["git", "archive", RELEASE]
    archive = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True)
    assert archive.returncode == 0, f"this needs the commit {RELEASE}, so a clone with its history"
    folder.mkdir(exist_ok=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    (folder / "tests/__init__.py").touch()  # or today's package of that name is found first
    return folder
