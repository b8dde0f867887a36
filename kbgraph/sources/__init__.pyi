from . import options as options
from . import parquet as parquet
from . import protocol as protocol
from . import rdf as rdf
from . import wikibase as wikibase
