"""The `mcp` command. Its SDK is an extra."""

from importlib.util import find_spec

from kbgraph import answer
from kbgraph.errors import InputError
from kbgraph.workspace import Workspace


def serve(workspace: Workspace) -> None:
    if not find_spec("mcp"):
        raise InputError('This needs the MCP SDK. In a clone, run: pip install ".[mcp]"')
    answer.mcp.build_server(workspace).run("stdio")
