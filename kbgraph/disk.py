"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty file beside `path`, which takes its place if the block ends well.

    Only its owner can read a `private` file, and its folder is made if it is missing. Any other
    file keeps the permissions of the one that it replaces.
    """
    if path.exists() and not path.is_file():
        yield path  # a pipe or a device, such as /dev/stdout, is written to and not replaced
        return
    target = path.resolve()  # a link stays a link
    if private:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{secrets.token_hex(6)}{target.suffix}")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        if not private and target.exists():
            shutil.copymode(target, draft)
        yield draft
        if private:
            draft.chmod(0o600)  # again, since some libraries write by replacing the file
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)  # the name that the user knows
        raise
    finally:
        draft.unlink(missing_ok=True)
