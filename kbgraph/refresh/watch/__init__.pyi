from . import commands as commands
from . import prepared as prepared
