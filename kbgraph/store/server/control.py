"""The private Neo4j server: a child process that outlives the command that started it."""

import errno
import logging
import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import psutil
from filelock import FileLock, Timeout

from kbgraph.disk import replacing
from kbgraph.errors import InputError, KbgraphError
from kbgraph.settings.server import ServerSettings
from kbgraph.store.database import Database, connect
from kbgraph.store.failures import DatabaseFailed
from kbgraph.store.processes import find_process, started_at
from kbgraph.store.server import config, launch, process, swap

USER = "neo4j"
START_SECONDS = 600  # recovery after a crash replays the transaction log
_BYTES_TO_START = 8 * 2**20

log = logging.getLogger(__name__)


class ServerState(msgspec.Struct):
    pid: int
    started: float
    bolt_port: int
    http_port: int
    ready: bool = False

    @property
    def uri(self) -> str:
        return f"bolt://{launch.LOOPBACK}:{self.bolt_port}"


class Server:
    def __init__(self, home: Path, settings: ServerSettings) -> None:
        self.home, self.folder, self.settings = home, home / "neo4j", settings
        self.password_file = self.folder / "password"
        self._state_file = self.folder / "server.json"
        self._lock = FileLock(self.folder / "server.lock")
        self._is_swapping = False
        self.agent = f"kbgraph {secrets.token_hex(4)}"  # tells our connections from all others

    @property
    def password(self) -> str:
        return self.password_file.read_text(encoding="utf-8").strip()

    def running(self) -> ServerState | None:
        state = self._last_state()
        found = state and find_process(state.pid, state.started)
        return state if found and process.serves(found, self.folder) else None

    def start(self) -> ServerState:
        """Start the server unless it runs, and wait until it answers."""
        if (state := self.running()) and state.ready and not self._has_moved(state):
            return state
        with self.locked():
            if not (state := self.running()) or self._has_moved(state):
                self.stop()
                state = self._spawn()
            self._wait_until_ready(state)
            return state

    def connect(self, *, revive: bool = True) -> Database:
        """Start and connect. To `revive` is to restart a server whose database has failed."""
        before, state = self.running(), self.start()
        db = Database(
            connect(state.uri, USER, self.password, self.agent),
            "neo4j",
            private=True,
            lock_seconds=self.settings.lock_wait_seconds,
        )
        try:
            db.read("schema/version")
            return db
        except BaseException as error:
            db.close()
            if not (isinstance(error, DatabaseFailed) and revive and before):
                raise
        self.require_room()
        with self.locked():
            if self.running() == state:  # else another command has seen to it
                log.info("Neo4j's database has failed, as it does when the disk fills.")
                self.stop(kill=True)
        return self.connect(revive=False)

    def stop(self, *, kill: bool = False) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.running():
            strays = process.started_from(self.folder)  # the home has moved, or lost its state
            for stray in strays:
                process.end(stray, kill=kill)
            return bool(strays)
        with self.locked():
            if (state := self.running()) and (found := find_process(state.pid, state.started)):
                state.ready = False
                with suppress(OSError):  # a full disk must not keep it running
                    self._save(state)
                # Stopped cleanly after a failed write, Neo4j writes that piece of its log again.
                process.end(found, kill=kill or process.has_panicked(self.folder))
        return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands from starting or stopping the server."""
        self.make_folder()
        busy = "Another command is starting, stopping, backing up or restoring the server"
        try:
            try:
                self._lock.acquire(timeout=1)
            except Timeout:
                log.warning("%s. Waiting for it.", busy)
                self._lock.acquire(timeout=START_SECONDS)
        except Timeout:
            raise KbgraphError(f"{busy}. Run this one again when it is done.") from None
        try:
            swap.finish_swap(self.folder)
            yield
        finally:
            self._lock.release()

    @contextmanager
    def swapping(self, new: Path, stamp: swap.LogStamp) -> Iterator[bool]:
        """Restart on the graph in `new`, unless the present one has been written since `stamp`.

        Says whether it took the new one. Other commands wait until the block ends.
        """
        with self.locked():
            self.stop()
            if untouched := swap.log_stamp(self.folder) == stamp:
                swap.swap_in(self.folder, new)
            self._is_swapping = True
            try:
                yield untouched
            finally:
                self._is_swapping = False
            self.start()

    def make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def require_room(self) -> None:
        data = self.folder / "data"
        if shutil.disk_usage(data if data.exists() else self.folder).free < _BYTES_TO_START:
            raise KbgraphError(
                f"The disk of {self.folder} is full: no space is left for Neo4j. "
                "Make room, then run the command again."
            )

    def admin(self, *arguments: str, folder: Path | None = None) -> None:
        """Run one of neo4j-admin's commands, on this server's files or on those in `folder`."""
        command = launch.java_command(self.folder, self.settings, "org.neo4j.cli.AdminTool")
        folder = folder or self.folder
        (folder / "conf").mkdir(exist_ok=True)
        folders = {"NEO4J_HOME": str(folder), "NEO4J_CONF": str(folder / "conf")}
        try:
            done = subprocess.run(
                [*command, *arguments],
                cwd=folder,
                env=os.environ | folders,
                capture_output=True,
                text=True,
            )
        except OSError as error:
            raise InputError(
                f"Cannot run Java ({error}). Check the setting server.java."
            ) from error
        if done.returncode:
            failed, said = (
                f"neo4j-admin {' '.join(arguments[:2])} failed",
                done.stdout + done.stderr,
            )
            if "No space left" in said:
                raise OSError(errno.ENOSPC, f"{failed}: no space left on the disk")
            config.raise_if_refused(said)
            (log_file := self.folder / "admin.log").write_text(said, encoding="utf-8")
            raise KbgraphError(f"{failed}. See {log_file}.")

    def _has_moved(self, state: ServerState) -> bool:
        found = find_process(state.pid, state.started)
        return bool(found and process.has_moved(found))

    def _spawn(self) -> ServerState:
        self.require_room()
        last = self._last_state()
        ports = launch.choose_ports(
            self.settings, (last.bolt_port, last.http_port) if last else (0, 0)
        )
        launch.configure(
            self.folder, self.settings, *ports, torn_log=process.has_panicked(self.folder)
        )
        log.info("Starting Neo4j in %s", self.folder)
        self._set_password()
        command = launch.java_command(self.folder, self.settings, process.MAIN_CLASS)
        command += [f"{process.HOME_OPTION}{self.folder}", f"--config-dir={self.folder / 'conf'}"]
        with (self.folder / "console.log").open("wb") as console:
            child = psutil.Popen(
                [*command, "--console-mode"],
                cwd=self.folder,
                env=os.environ | {"NEO4J_CONF": str(self.folder / "conf")},  # for APOC
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                # Ctrl-C in the terminal that started it must not reach it.
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )
        state = ServerState(child.pid, started_at(child), *ports)
        self._save(state)
        return state

    def _set_password(self) -> None:
        """It can be set only before the system database is made."""
        known = self.password if self.password_file.exists() else ""
        if (self.folder / "data" / "databases" / "system").exists():
            if not known:
                raise KbgraphError(f"The password file {self.password_file} is gone. Put it back.")
            return
        with replacing(self.password_file, private=True) as draft:
            draft.write_text(known or secrets.token_hex(16), encoding="utf-8")
            # As an argument file, so that the password never shows in the process list.
            self.admin("dbms", "set-initial-password", f"@{draft}")

    def _wait_until_ready(self, state: ServerState) -> None:
        give_up = time.monotonic() + START_SECONDS
        while find_process(state.pid, state.started) and time.monotonic() < give_up:
            # HTTP opens last, once the database is online.
            with suppress(OSError), socket.create_connection((launch.LOOPBACK, state.http_port)):
                state.ready = not self._is_swapping
                self._save(state)
                return
            time.sleep(0.05)
        self.require_room()
        console = self.folder / "console.log"
        config.raise_if_refused(console.read_text(encoding="utf-8", errors="replace"))
        raise KbgraphError(f"Neo4j did not start. See {console}.")

    def _last_state(self) -> ServerState | None:
        try:
            return msgspec.json.decode(self._state_file.read_bytes(), type=ServerState)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def _save(self, state: ServerState) -> None:
        with replacing(self._state_file, private=True) as draft:
            draft.write_bytes(msgspec.json.encode(state))
