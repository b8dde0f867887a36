"""The parts of the Action API's replies that we read (`formatversion=2`)."""

from datetime import UTC, datetime

from msgspec import Raw, Struct, field

from kbgraph.sources.wikibase_json import Map


class ContentSlot(Struct):
    content: str | None = None  # absent where the text is hidden


class Revision(Struct):
    revid: int
    timestamp: datetime = datetime.max.replace(tzinfo=UTC)  # unknown, so never old enough
    parentid: int = 0
    user: str = ""  # absent where the name is hidden
    anon: bool = False
    temp: bool = False
    tags: list[str] = []
    sha1: str = ""
    slots: dict[str, ContentSlot] = {}


class Page(Struct):
    title: str
    missing: bool = False
    invalid: bool = False
    revisions: list[Revision] = []
    extract: str | None = None
    redirected: bool = False  # not the wiki's word: the title that we asked for is a redirect


class Hop(Struct):
    source: str = field(name="from")
    to: str


class RecentChange(Struct):
    timestamp: datetime
    title: str = ""  # absent from a hidden log entry
    type: str = ""
    revid: int = 0


class Namespace(Struct):
    id: int
    name: str
    defaultcontentmodel: str = ""


class General(Struct):
    time: datetime | None = None
    wikiid: str = ""
    servername: str = ""
    sparql: str = field(name="wikibase-sparql", default="")
    concept_base: str = field(name="wikibase-conceptbaseuri", default="")


class Replication(Struct):
    lag: float | bool  # seconds; -1 with no replicas, and false where it is not known


class Tokens(Struct):
    logintoken: str = ""


class QueryResult(Struct):
    pages: list[Page] = []
    normalized: list[Hop] = []
    redirects: list[Hop] = []
    recentchanges: list[RecentChange] | None = None
    namespaces: dict[str, Namespace] = {}
    general: General = field(default_factory=General)
    badrevids: Map[Raw] = {}
    allrevisions: list[Page] = []
    dbrepllag: list[Replication] = []
    tokens: Tokens = field(default_factory=Tokens)


class Login(Struct):
    result: str


class Match(Struct):
    text: str = ""


class Hit(Struct):
    id: str
    label: str = ""
    match: Match = field(default_factory=Match)


class Error(Struct):
    code: str
    info: str = ""
    id: str = ""


class Reply(Struct):
    error: Error | None = None
    more: dict[str, str | int] = field(name="continue", default={})
    query: QueryResult | None = None
    entities: Map[Raw] | None = None
    search: list[Hit] | None = None
    login: Login | None = None
    warnings: dict[str, object] = {}
