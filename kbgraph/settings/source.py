from typing import Annotated

from msgspec import Meta, Struct

from kbgraph.graph.keep import Keep


class SourceSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """What to keep of a Wikibase, and how to make requests to it."""

    languages: Annotated[
        tuple[str, ...],
        Meta(min_length=1, description='Languages to keep, the main one first. Add "*" for all.'),
    ] = ("en", "mul")
    properties: Annotated[
        tuple[str, ...], Meta(description="Properties to keep, such as P31. Empty: all.")
    ] = ()
    references: Annotated[bool, Meta(description="Keep the references of statements.")] = False
    summaries: Annotated[
        bool, Meta(description="Fetch Wikipedia intros (CC BY-SA) in the main language.")
    ] = False
    contact: Annotated[
        str, Meta(description="Your email or web address, sent to the wiki with each request.")
    ] = ""
    sparql_endpoint: Annotated[
        str, Meta(description="Where --sparql queries go. Empty: the one that the wiki names.")
    ] = ""
    stream: Annotated[
        str,
        Meta(
            description="The stream of page changes that `watch` follows. Empty: Wikimedia's for "
            "its wikis, and none for others. off: always ask for recent changes."
        ),
    ] = ""
    wikipedia_api: Annotated[str, Meta(description="Where summaries come from.")] = (
        "https://{language}.wikipedia.org/w/api.php"
    )
    token_host: Annotated[
        str, Meta(description="The one host[:port] that is sent the bearer token KBGRAPH_TOKEN.")
    ] = "www.wikidata.org"
    requests_per_minute: Annotated[
        float, Meta(ge=0, description="0: 200 at Wikimedia, and no limit elsewhere.")
    ] = 0
    maxlag: Annotated[
        int, Meta(ge=0, description="Wait while the wiki lags by more seconds than this. 0: never.")
    ] = 5
    max_wait: Annotated[
        float, Meta(ge=0, description="Seconds that one request may wait for a busy wiki.")
    ] = 300
    timeout: Annotated[float, Meta(gt=0, description="Seconds to wait for a reply.")] = 70
    sparql_timeout: Annotated[
        float, Meta(gt=0, description="Seconds to wait for the result of a SPARQL query.")
    ] = 320

    @property
    def keep(self) -> Keep:
        return Keep(
            languages=self.languages,
            properties=self.properties,
            references=self.references,
            summaries=self.summaries,
        )
