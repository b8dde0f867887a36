"""Back up and restore a home: the graph, by Neo4j's own dump and load, its models and settings."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from kbgraph.errors import InputError, KbgraphError, LeaseError
from kbgraph.settings import FILE_NAME, read_settings
from kbgraph.store.lease import Lease
from kbgraph.store.server import archive
from kbgraph.store.server.control import Server
from kbgraph.store.server.swap import GRAPH

_LOGINS = ("data/databases/system", "data/transactions/system", "data/dbms")

log = logging.getLogger(__name__)


def back_up(server: Server, file: Path) -> None:
    # Community Edition dumps only a database that was stopped cleanly.
    with ExitStack() as stack:
        _stop_in_turn(server, stack, revive=True)
        stack.callback(server.start)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=file.parent))).resolve()
        server.admin("database", "dump", "neo4j", f"--to-path={folder}")
        archive.pack(file, folder / archive.DUMP, server.home)


def restore(server: Server, file: Path) -> None:
    """Nothing in the home is touched until the backup has loaded beside it."""
    with ExitStack() as stack:
        new = stack.enter_context(_loaded(server, file))
        was_running = bool(server.running())
        try:
            if was_running:
                _stop_in_turn(server, stack, revive=False)
        except LeaseError:
            raise
        except KbgraphError:  # a database that cannot give the lease has no writer either
            server.stop(kill=True)
        stack.enter_context(server.locked())
        server.stop()
        moves = _Moves(server.folder)
        try:
            _put_in_place(server, file, new, moves)
        except BaseException:
            server.stop(kill=True)
            moves.take_back()
            if was_running:
                with suppress(KbgraphError):
                    server.start()
            raise
        moves.keep()


def _stop_in_turn(server: Server, stack: ExitStack, *, revive: bool) -> None:
    """Stop the server once no run is writing, and keep it stopped until `stack` ends."""
    wait = server.settings.writer_wait_seconds
    with closing(server.connect(revive=revive)) as db, Lease(db, wait_seconds=wait) as lease:
        stack.enter_context(server.locked())
        lease.let_lapse(2)
    server.stop()


@contextmanager
def _loaded(server: Server, file: Path) -> Iterator[Path]:
    """A folder with the backup's graph, models and settings."""
    server.make_folder()
    with tempfile.TemporaryDirectory(prefix="restoring-", dir=server.folder) as name:
        archive.unpack(file, folder := Path(name))
        try:
            server.admin("database", "load", "neo4j", f"--from-path={folder}", folder=folder)
        except InputError:
            raise
        except KbgraphError as error:
            server.require_room()
            raise archive.not_a_backup(file, error) from error
        (folder / archive.DUMP).unlink()
        yield folder


def _put_in_place(server: Server, file: Path, new: Path, moves: "_Moves") -> None:
    for part in GRAPH:
        moves.replace(server.folder / part, new / part)
    try:
        server.connect(revive=False).close()
    except InputError:
        raise
    except KbgraphError:
        # The damage may be in the system database, which holds only the logins and is made anew.
        server.stop(kill=True)
        for part in _LOGINS:
            moves.replace(server.folder / part, new / part)
        try:
            server.connect(revive=False).close()
        except KbgraphError as error:
            raise KbgraphError(f"Could not start on {file}; the graph is kept. {error}") from error
    if (new / archive.MODELS).exists():
        moves.replace((server.home / archive.MODELS).resolve(), new / archive.MODELS)
    if (new / FILE_NAME).exists():
        _restore_settings(server, new, moves)


def _restore_settings(server: Server, new: Path, moves: "_Moves") -> None:
    """The graph and the models were made under the backup's settings, so those take over."""
    present, saved = server.home / FILE_NAME, new / FILE_NAME
    if present.exists() and present.read_bytes() == saved.read_bytes():
        return
    try:
        # A file from elsewhere must not choose a program for us to run, or open the server up.
        theirs, fault = read_settings(new).server, ""
        if theirs.java not in ("", server.settings.java):
            fault = "they set server.java"
        elif not set(theirs.config) <= set(server.settings.config):
            fault = "they set server.config"
    except InputError:
        fault = "this kbgraph cannot read them"
    if fault:
        moves.move(saved, aside := _unused(present, "from-backup"))
        log.warning("The backup's settings are not in use, since %s. See %s.", fault, aside)
        return
    if present.exists():
        moves.move(present, aside := _unused(present, "before-restore"))
        log.warning("The backup's settings are now in use. The earlier ones are in %s.", aside)
    moves.move(saved, present)


def _unused(path: Path, ending: str) -> Path:
    endings = chain([ending], (f"{ending}-{number}" for number in count(2)))
    return next(new for e in endings if not (new := path.with_name(f"{path.name}.{e}")).exists())


class _Moves:
    """Moves of files that can be taken back. If that fails too, the old files stay on disk."""

    def __init__(self, folder: Path) -> None:
        self._aside = Path(tempfile.mkdtemp(prefix="before-restore-", dir=folder))
        self._done: list[tuple[Path, Path]] = []

    def move(self, source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
        self._done.append((source, target))

    def replace(self, target: Path, source: Path) -> None:
        """Either may be missing."""
        if target.exists():
            self.move(target, self._aside / f"{target.parent.name}-{target.name}")
        if source.exists():
            self.move(source, target)

    def take_back(self) -> None:
        for source, target in reversed(self._done):
            shutil.rmtree(source, ignore_errors=True)  # what the server has made there since
            shutil.move(target, source)
        self._aside.rmdir()

    def keep(self) -> None:
        shutil.rmtree(self._aside)
