"""Keep the server busy with the next pages while Python works on this one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Asked = TypeVar("Asked")
Page = TypeVar("Page")


def read_ahead(read: Callable[[Asked], Page], asked: Iterable[Asked], ahead: int) -> Iterator[Page]:
    """As `map`. Unlike an executor's, it reads no more than `ahead` pages that wait in memory."""
    coming: deque[Future[Page]] = deque()
    with ThreadPoolExecutor(ahead) as readers:
        for each in asked:
            coming.append(readers.submit(read, each))
            if len(coming) > ahead:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
