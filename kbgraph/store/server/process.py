"""Find and end a server's process, also when its home has moved or its database has failed."""

import re
import time
from contextlib import suppress
from pathlib import Path

import psutil

from kbgraph.store.processes import find_process, started_at

MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"
HOME_OPTION = "--home-dir="
STOP_SECONDS = 600  # a stop writes out the page cache


def serves(process: psutil.Process, folder: Path) -> bool:
    """Whether the process that the folder's state names is the folder's server.

    A copied home, or one from before a reboot, names somebody else's.
    """
    try:
        if not process.cmdline():
            return True  # on its way out
        # The working directory follows a renamed folder, and is gone if it moved to another disk.
        place = Path(process.cwd())
        return bool(_started_in(process)) and (_same(place, folder) or not place.exists())
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return _started_in(process) == folder


def has_moved(process: psutil.Process) -> bool:
    """Whether its folder is no longer where the server looks for its files."""
    with suppress(psutil.Error):
        return bool((folder := _started_in(process)) and not _same(folder, Path(process.cwd())))
    return False


def started_from(folder: Path) -> list[psutil.Process]:
    """The servers that were started at this path, whatever is there now."""
    return [
        process
        for process in psutil.process_iter()
        if _started_in(process) == folder and not _in_container(process)
    ]


def end(process: psutil.Process, *, kill: bool) -> None:
    """End the server and wait for it. A kill loses nothing that was committed."""
    with suppress(psutil.NoSuchProcess):
        started, give_up = started_at(process), time.monotonic() + STOP_SECONDS
        # A moved server would write its last files at the old path.
        if kill or has_moved(process):
            process.kill()
        else:
            process.terminate()
            process.resume()  # a suspended process acts on no other signal
        while find_process(process.pid, started):
            if time.monotonic() > give_up:
                process.kill()
            time.sleep(0.05)


def has_panicked(folder: Path) -> bool:
    """Whether the database failed, as on a full disk, and has not been recovered since."""
    try:
        text = (folder / "logs" / "debug.log").read_bytes()
    except OSError:
        return False
    _, failure, since = text.rpartition(b"has encountered a critical error")
    return bool(failure) and not re.search(rb"\[neo4j/\w+\] .*checkpoint completed", since)


def _started_in(process: psutil.Process) -> Path | None:
    with suppress(psutil.Error):
        if MAIN_CLASS in (arguments := process.cmdline()):
            for argument in arguments:
                if argument.startswith(HOME_OPTION):
                    return Path(argument.removeprefix(HOME_OPTION))
    return None


def _in_container(process: psutil.Process) -> bool:
    """There the same path is another folder."""
    return psutil.LINUX and not _same(
        Path(f"/proc/{process.pid}/ns/mnt"), Path("/proc/self/ns/mnt")
    )


def _same(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return False
