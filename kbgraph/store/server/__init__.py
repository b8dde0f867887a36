"""The private Neo4j server."""

from kbgraph.store.server.control import USER, Server

__all__ = ["USER", "Server"]
