"""Search the copy with neo4j-graphrag's retrievers. Run `kbgraph embed` first.

python examples/graphrag.py "a film about a shark"
"""

import re
import sys

from neo4j_graphrag.embeddings import Embedder
from neo4j_graphrag.retrievers import HybridRetriever, VectorRetriever
from neo4j_graphrag.types import RetrieverResultItem

from kbgraph import KnowledgeBase


class SameModel(Embedder):
    """A question must be embedded by the model that embedded the entities."""

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__()
        self.kb = kb

    def embed_query(self, text: str) -> list[float]:
        return self.kb.embed_text(text)


def as_item(record) -> RetrieverResultItem:
    node = record["node"]
    # The index of names also finds entities that are only mentioned, and those have no text.
    text = node["kbgraph_text"] or node["label"]
    return RetrieverResultItem(content=text, metadata={"id": node["id"], "score": record["score"]})


if __name__ == "__main__":
    question = sys.argv[1]
    with KnowledgeBase() as kb:
        options = {
            "embedder": SameModel(kb),
            "return_properties": ["id", "label", "kbgraph_text"],
            "result_formatter": as_item,
            "neo4j_database": kb.db.name,
        }
        vector = VectorRetriever(kb.db.driver, "kbgraph_text", **options)
        hybrid = HybridRetriever(kb.db.driver, "kbgraph_text", "kbgraph_names", **options)
        # The hybrid retriever hands its text to Lucene, where signs such as / and ? are syntax.
        words = " ".join(re.findall(r"\w+", question.lower()))
        for name, retriever, text in (("vector", vector, question), ("hybrid", hybrid, words)):
            for item in retriever.search(query_text=text, top_k=3).items:
                print(name, item.metadata["id"], item.content, sep="\t")
