from . import commands as commands
from . import linking as linking
from . import logs as logs
from . import questions as questions
