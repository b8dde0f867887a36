from . import changes as changes
from . import cypher as cypher
from . import export as export
from . import look as look
from . import schema as schema
from . import status as status
