"""How the tests' own Neo4j is kept quick."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

# These servers do little, so Java's optimising compiler costs more than it saves. Verifying their
# classes takes a quarter of each start, and the jars have been checked by their hashes.
JAVA_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=200m "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)
if sys.platform == "linux":  # each new heap is faulted in, which is slow on a virtual machine
    JAVA_OPTIONS += " -XX:+UseTransparentHugePages"

SERVER_SETTINGS = """
[server]
heap_mb = 1500
page_cache_mb = 512
config = [
  # The graph is emptied all the time, and Neo4j would plan every query anew each 10 s.
  "dbms.cypher.min_replan_interval=1h",
  "server.memory.query_cache.per_db_cache_num_entries=5000",
  # A stop would wait 10 s for a test's open transaction.
  "db.shutdown_transaction_end_timeout=1s",
]
"""

_MEMORY, _ROOM = Path("/dev/shm"), 4 * 2**30


def temporary_home():
    """In memory where there is room, so that no commit waits for a disk. Its name has a space."""
    fits = os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > _ROOM
    return tempfile.TemporaryDirectory(prefix="kbgraph test ", dir=_MEMORY if fits else None)
