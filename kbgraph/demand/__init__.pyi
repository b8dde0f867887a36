from . import commands as commands
from . import logs as logs
