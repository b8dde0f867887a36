from . import backfill as backfill
from . import choose as choose
from . import commands as commands
from . import corrections as corrections
from . import members as members
from . import undo as undo
from . import verify as verify
