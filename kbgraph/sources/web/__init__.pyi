from . import client as client
from . import template as template
