"""The recorded story, played again on the stand-in, revision by revision."""

import json
from datetime import datetime


class Story:
    def __init__(self, data):
        folder = data / "wikibase"
        self.recordings = read_recordings(folder / "story-a.jsonl")
        self.steps = json.loads((folder / "story-a.steps.json").read_text("utf-8"))["steps"]
        self.ids = [edit["entity"] for edit in self.steps[0]["expected"]]
        self._revisions = {}
        for recording in self.recordings:
            if recording["what"] in ("history", "content-by-revids"):
                for page in recording["body"]["query"].get("pages", []):
                    for revision in page.get("revisions", []):
                        known = self._revisions.setdefault(revision["revid"], {})
                        known |= revision | {"entity": page["title"].rpartition(":")[2]}

    def play(self, wiki):
        """Bring the wiki to the end of each step in turn, and yield that step."""
        for step in self.steps:
            for number, revision in sorted(self._revisions.items()):
                if number not in wiki.revisions and revision["timestamp"] <= step["as_of"]:
                    wiki.save(
                        revision["entity"],
                        json.loads(revision["slots"]["main"]["content"]),
                        user=revision["user"],
                        at=datetime.fromisoformat(revision["timestamp"]),
                        tags=revision["tags"],
                        revision_id=number,
                    )
            for edit in step["expected"]:
                change = {"entity_deleted": wiki.delete, "entity_restored": wiki.undelete}
                if edit["kind"] in change:
                    change[edit["kind"]](edit["entity"], datetime.fromisoformat(step["as_of"]))
            yield step


def read_recordings(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
