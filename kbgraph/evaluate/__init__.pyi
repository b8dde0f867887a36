from . import commands as commands
from . import reporting as reporting
