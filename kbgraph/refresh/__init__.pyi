from . import commands as commands
from . import corrections as corrections
