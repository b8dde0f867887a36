"""Text that may have been downloaded from a query service, which can fail halfway."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TextIO

from kbgraph.errors import InputError
from kbgraph.sources.files import BoundedText, open_text

# The service has sent its status by the time that it fails, so it ends the result with this.
_FAILED = "SPARQL-QUERY: queryStr="


def open_download(
    path: Path | str, encoding: str | None = None, errors: str = "strict"
) -> AbstractContextManager[TextIO]:
    """Like `open_text`, for a table, a list of ids or RDF."""
    return open_text(path, encoding, errors, _Download)


class _Download(BoundedText):
    _tail = ""

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        for line in super().__iter__():
            if _FAILED in line:
                raise self._failure()
            yield line

    def read(self, size: int | None = -1) -> str:
        text = super().read(size)
        if _FAILED in self._tail + text:
            raise self._failure()
        self._tail = text[-len(_FAILED) :]
        return text

    def _failure(self) -> InputError:
        return InputError(
            f"{self.shown_name} is cut short: it ends in the query service's error, as after a "
            "timeout. Run the query again, or in smaller parts"
        )
