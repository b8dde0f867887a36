"""Which fields of a log hold the query, the count and the time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from kbgraph.settings.run import LogShape
from kbgraph.sources.delimited import plain_name
from kbgraph.sources.files import ENCODING

# Field names in order of preference, without case, spaces or punctuation.
QUERY_FIELDS = (
    *("query", "q", "queries", "topqueries", "question", "searchterm", "searchterms"),
    *("searchquery", "querytext", "anonymizedquery", "search", "term", "keyword", "keywords"),
    *("text", "s", "searchkeyword", "searchphrase", "searchstring", "searchtext", "wd"),
    *("häufigstesuchanfragen", "suchanfrage", "suchbegriff", "requêteslesplusfréquentes"),
    *("requête", "consultasprincipales", "consulta", "热门查询", "查询", "搜索词", "关键词"),
    *("上位のクエリ", "検索キーワード"),
)
# "hits" and "total" are left out: they usually count results.
COUNT_FIELDS = (
    *("count", "searches", "totalsearches", "totaluniquesearches", "searchcount", "querycount"),
    *("frequency", "freq", "weight", "impressions", "n", "cnt", "doccount", "occurrences"),
    *("numberofsearches", "numsearches", "nbsearches", "uniquesearches", "timessearched"),
    *("searchvolume", "avgmonthlysearches", "eventcount", "impr", "anzahl", "häufigkeit"),
    *("impressionen", "impresiones", "impressões", "impressioni", "búsquedas", "recherches"),
    *("展示", "展示次数", "搜索次数", "查询次数", "搜索量", "次数", "表示回数", "検索回数"),
)
TIME_FIELDS = (
    *("timestamp", "ts", "datetime", "querytime", "createdat", "date", "day", "time"),
    *("timelocal", "timeiso8601", "startutc", "starttime", "edgestarttimestamp"),
)
# Those that may hold a request's URL, or its parameters.
_ADDRESS = re.compile(
    r"(cs|client|http)?(request|req|original)?(ur[il](query|stem)?|path|target)"
    r"|(http)?request(line)?|args|querystring|qs|original|full"
)
_NOT_ITS_OWN = re.compile(r"(?i)referr?er|upstream|response|resp_")
# A text in a list, and anything in a list of results, is what was found and not what was asked.
_ANSWER = re.compile(r"(?i)(results|hits|suggestions|answers|docs)\.\d+\.|\.\d+\.(.*\.)?text$")
_AGENT = re.compile(r"(?i)user\W?_?agent|^(ua|agent)$")


@dataclass(frozen=True)
class LogOptions:
    """How to read a log. What is left out is found from the file."""

    shape: LogShape = "auto"
    field: str | None = None  # a column, a dotted JSON path or a URL parameter
    count_field: str | None = None
    time_field: str | None = None
    time_format: str | None = None  # as for strptime
    encoding: str = ENCODING

    @cached_property
    def for_parameters(self) -> "LogOptions":
        """For the parameters of a URL that `field` has named."""
        return replace(self, field=None)


class LogFields(NamedTuple):
    query: str | None
    times: str | None
    at: str | None
    addresses: tuple[str, ...] = ()
    agent: str | None = None


@lru_cache(256)
def find_fields(names: tuple[str, ...], options: LogOptions) -> LogFields:
    own = [name for name in names if not _NOT_ITS_OWN.search(name)]
    # Matomo calls the first column of every report "Label".
    usual = QUERY_FIELDS + ("label",) * ("searches" in map(plain_name, names))
    asking = names if options.field else [name for name in names if not _ANSWER.search(name)]
    return LogFields(
        _find(asking, options.field, usual, nested=True),
        _find(names, options.count_field, COUNT_FIELDS, nested=False),
        _find(names, options.time_field, TIME_FIELDS, nested=True),
        tuple(name for name in own if _ADDRESS.fullmatch(plain_name(name.rpartition(".")[2]))),
        next(filter(_AGENT.search, names), None),
    )


def _find(
    names: Sequence[str], given: str | None, usual: Sequence[str], nested: bool
) -> str | None:
    by_path = {plain_name(name): name for name in reversed(names)}
    if given:
        return given if given in names else by_path.get(plain_name(given))
    by_end = (
        {plain_name(name.rpartition(".")[2]): name for name in reversed(names)} if nested else {}
    )
    return next(
        (found[name] for name in usual for found in (by_path, by_end) if name in found), None
    )
