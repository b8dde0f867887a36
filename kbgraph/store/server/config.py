"""The user's own lines of Neo4j configuration, and what Neo4j says of a bad one."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from kbgraph.disk import replacing
from kbgraph.errors import InputError

ALLOWLIST = "dbms.security.procedures.allowlist"
UNRESTRICTED = "dbms.security.procedures.unrestricted"

_JAVA_FLAG = "server.jvm.additional"
_LINE = re.compile(r"\s*([\w.-]+)\s*=[ \t]*(.*?)(?<!\\)[ \t]*")
# With these, kbgraph would lose its server or its files, or the line would do nothing.
_REFUSED = {
    "server.bolt.listen_address": "Set server.bolt_port instead",
    "server.http.listen_address": "Set server.http_port instead",
    "server.memory.heap.*": "Set server.heap_mb instead",
    "server.bolt.enabled": "kbgraph needs Bolt",
    "server.http.enabled": "kbgraph needs HTTP",
    "initial.dbms.default_database": "kbgraph needs the database neo4j",
    **{
        f"server.directories.{name}": "The server's files stay in the home"
        for name in ("neo4j_home", "data", "transaction.logs.root", "logs", "plugins")
    },
}
_REACHABLE = ("127.0.0.1", "localhost", "0.0.0.0")
_COMPLAINT = re.compile(
    r"(?:Unrecognized setting|Error evaluating value for setting|Failed to validate"
    r"|Invalid memory configuration|Unrecognized (?:VM )?option).*"
)


def write(folder: Path, ours: Mapping[str, str], lines: Iterable[str]) -> None:
    """A line of the user's replaces ours, but adds to our lists, which APOC needs."""
    conf = dict(ours)
    for key, value in map(_parse, lines):
        conf[key] = f"{conf[key]},{value}" if key in (ALLOWLIST, UNRESTRICTED) else value
    conf.pop(_JAVA_FLAG, None)
    apocs = {key: conf.pop(key) for key in list(conf) if key.startswith("apoc.")}
    for name, entries in (("neo4j.conf", conf), ("apoc.conf", apocs)):
        text = "# Written anew at each start. Give your lines as server.config in kbgraph.toml.\n"
        text += "".join(f"{key}={value}\n" for key, value in entries.items())
        with replacing(folder / "conf" / name, private=True) as draft:
            draft.write_text(text, encoding="utf-8")


def java_flags(lines: Iterable[str]) -> list[str]:
    """Only Neo4j's own launcher would read these from the file."""
    return [value for key, value in map(_parse, lines) if key == _JAVA_FLAG and value]


def raise_if_refused(output: str) -> None:
    """Given what Neo4j or Java printed as it failed."""
    if found := _COMPLAINT.search(output):
        said = re.sub(r" Cleanup the config.*", "", found[0])[:300].rstrip(". ")
        raise InputError(f"Neo4j refused its configuration: {said}. Mend [server] in kbgraph.toml.")


def _parse(line: str) -> tuple[str, str]:
    if not (match := _LINE.fullmatch(line)) or "\r" in line:
        # The rest of the line may be a password.
        start = line.partition("=")[0][:60]
        raise InputError(f"server.config: write {start!r} as one line, like name=value.")
    key, value = match.groups()
    for pattern, advice in _REFUSED.items():
        if fnmatchcase(key, pattern):
            raise InputError(f"server.config cannot set {key}. {advice}.")
    if key == "server.default_listen_address" and value not in _REACHABLE:
        raise InputError(f"server.config: {key} must be one of {', '.join(_REACHABLE)}.")
    return key, value
