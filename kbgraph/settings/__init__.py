"""kbgraph.toml: one struct for each section."""

import tomllib
from pathlib import Path

import msgspec

from kbgraph.errors import InputError
from kbgraph.settings.demand import DemandSettings
from kbgraph.settings.predict import PredictSettings
from kbgraph.settings.run import RunSettings
from kbgraph.settings.schedule import ScheduleSettings
from kbgraph.settings.server import ServerSettings
from kbgraph.settings.source import SourceSettings
from kbgraph.settings.sources import NamedSourceSettings
from kbgraph.settings.sync import SyncSettings
from kbgraph.settings.topics import TopicSettings

FILE_NAME = "kbgraph.toml"


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    sync: SyncSettings = SyncSettings()
    run: RunSettings = RunSettings()
    source: SourceSettings = SourceSettings()
    demand: DemandSettings = DemandSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    topics: TopicSettings = TopicSettings()
    predict: PredictSettings = PredictSettings()
    server: ServerSettings = ServerSettings()
    sources: dict[str, NamedSourceSettings] = {}


def read_settings(home: Path) -> Settings:
    file = home / FILE_NAME
    try:
        return msgspec.convert(tomllib.loads(file.read_text(encoding="utf-8-sig")), Settings)
    except FileNotFoundError:
        return Settings()
    except (ValueError, msgspec.ValidationError) as error:
        cause = (
            str(error).replace("`$.", "`").replace("Object contains unknown field", "no setting")
        )
        raise InputError(f"{file}: {cause}. `kbgraph init --print` lists the settings.") from error
