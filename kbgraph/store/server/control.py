"""The private Neo4j server: a child process that outlives the command that started it."""

import logging
import os
import secrets
import socket
import subprocess
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec
import psutil
from filelock import FileLock

from kbgraph.errors import InputError, KbgraphError
from kbgraph.settings.server import ServerSettings
from kbgraph.store.processes import find_process, started_at
from kbgraph.store.server import launch

USER = "neo4j"
START_SECONDS = 600  # recovery after a crash replays the transaction log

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
        self.folder = home / "neo4j"
        self.password_file = self.folder / "password"
        self._settings = settings
        self._state_file = self.folder / "server.json"
        self._lock = FileLock(self.folder / "server.lock")

    @property
    def password(self) -> str:
        return self.password_file.read_text(encoding="utf-8").strip()

    def running(self) -> ServerState | None:
        state = self._last_state()
        if not (state and (process := find_process(state.pid, state.started))):
            return None
        with suppress(psutil.NoSuchProcess):  # ours, on its way out
            # A copied home, or one from before a reboot, names somebody else's process.
            if (arguments := process.cmdline()) and f"--home-dir={self.folder}" not in arguments:
                return None
        return state

    def start(self) -> ServerState:
        """Start the server unless it runs, and wait until it answers."""
        if (state := self.running()) and state.ready:
            return state
        with self.locked():
            state = self.running() or self._spawn()
            self._wait_until_ready(state)
            return state

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.running():
            return False
        with self.locked():
            if (state := self.running()) and (process := find_process(state.pid, state.started)):
                state.ready = False
                self._save(state)
                process.terminate()
                while find_process(state.pid, state.started):
                    time.sleep(0.05)
        return True

    def locked(self) -> AbstractContextManager[object]:
        """Keep other commands from starting or stopping the server."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._lock

    def admin(self, *arguments: str) -> None:
        """Run one of neo4j-admin's commands."""
        command = launch.java_command(self.folder, self._settings, "org.neo4j.cli.AdminTool")
        folders = {"NEO4J_HOME": str(self.folder), "NEO4J_CONF": str(self.folder / "conf")}
        try:
            done = subprocess.run(
                [*command, *arguments], env=os.environ | folders, capture_output=True, text=True
            )
        except OSError as error:
            raise InputError(
                f"Cannot run Java ({error}). Check the setting server.java."
            ) from error
        if done.returncode:
            log_file = self.folder / "admin.log"
            log_file.write_text(done.stdout + done.stderr, encoding="utf-8")
            raise KbgraphError(f"neo4j-admin {' '.join(arguments[:2])} failed. See {log_file}.")

    def _spawn(self) -> ServerState:
        last = self._last_state()
        ports = launch.free_ports((last.bolt_port, last.http_port) if last else (0, 0))
        launch.configure(self.folder, self._settings, *ports)
        log.info("Starting Neo4j in %s", self.folder)
        if not self.password_file.exists():
            self._set_password()
        main_class = "org.neo4j.server.CommunityEntryPoint"
        command = launch.java_command(self.folder, self._settings, main_class)
        command += [f"--home-dir={self.folder}", f"--config-dir={self.folder / 'conf'}"]
        with (self.folder / "console.log").open("wb") as console:
            process = psutil.Popen(
                [*command, "--console-mode"],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                # Ctrl-C in the terminal that started it must not reach it.
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )
        state = ServerState(process.pid, started_at(process), *ports)
        self._save(state)
        return state

    def _set_password(self) -> None:
        if (self.folder / "data" / "databases").exists():
            raise KbgraphError(f"The password file {self.password_file} is gone. Put it back.")
        draft = self.password_file.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_hex(16), encoding="utf-8")
        # As an argument file, so that the password never shows in the process list.
        self.admin("dbms", "set-initial-password", f"@{draft}")
        draft.replace(self.password_file)

    def _wait_until_ready(self, state: ServerState) -> None:
        give_up = time.monotonic() + START_SECONDS
        while find_process(state.pid, state.started) and time.monotonic() < give_up:
            # HTTP opens last, once the database is online.
            with suppress(OSError), socket.create_connection((launch.LOOPBACK, state.http_port)):
                state.ready = True
                self._save(state)
                return
            time.sleep(0.05)
        raise KbgraphError(f"Neo4j did not start. See {self.folder / 'console.log'}.")

    def _last_state(self) -> ServerState | None:
        try:
            return msgspec.json.decode(self._state_file.read_bytes(), type=ServerState)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def _save(self, state: ServerState) -> None:
        draft = self._state_file.with_suffix(".new")
        draft.write_bytes(msgspec.json.encode(state))
        draft.replace(self._state_file)
