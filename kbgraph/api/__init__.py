"""The public API. Each module holds one group of KnowledgeBase's methods."""

from kbgraph.api.demo import Demonstrating
from kbgraph.api.evaluating import Evaluating
from kbgraph.api.exporting import Exporting
from kbgraph.api.querying import Querying
from kbgraph.api.reasoning import Reasoning
from kbgraph.api.reporting import Reporting
from kbgraph.api.serving import Serving


class KnowledgeBase(Evaluating, Demonstrating, Reasoning, Reporting, Querying, Exporting, Serving):
    """A Neo4j copy of an encyclopedia, and everything that the CLI does to it."""
