"""Tell a living process from a dead one whose id has been used again."""

import psutil


def started_at(process: psutil.Process) -> float:
    """Seconds from boot to the process's start, which setting the clock does not change."""
    return float(process.create_time() - psutil.boot_time())


def find_process(pid: int, started: float) -> psutil.Process | None:
    try:
        process = psutil.Process(pid)
        # A JVM reads as a zombie once its first thread ends, while the others still hold its files.
        dead = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process if not dead and abs(started_at(process) - started) < 2 else None
    except psutil.Error:
        return None
