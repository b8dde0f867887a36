from . import options as options
from . import protocol as protocol
from . import rdf as rdf
from . import rows as rows
from . import transport as transport
from . import web as web
from . import wikibase as wikibase
