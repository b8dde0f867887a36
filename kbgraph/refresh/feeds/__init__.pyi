from . import web as web
from . import wiki as wiki
