"""A private wiki's door: bot passwords, and sessions in cookies."""

import secrets

from tests.wikibase.entities import Refused
from tests.wikibase.faults import Response


class Logins:
    def __init__(self):
        self.passwords = {}  # by name. With any, only those who have logged in may read
        self.sessions = set()  # clear it, and they have expired

    def answer(self, params, headers):
        """The reply to a step of logging in, or None for a request that may go on."""
        session = headers.get("Cookie", "").removeprefix("session=")
        if params.get("meta") == "tokens":
            session = secrets.token_hex(8)
            response = Response.of({"query": {"tokens": {"logintoken": f"{session}+\\"}}})
            response.headers["Set-Cookie"] = f"session={session}; path=/"
            return response
        if params["action"] == "login":
            if params["lgtoken"] != f"{session}+\\":
                return Response.of({"login": {"result": "WrongToken"}})
            if self.passwords.get(params["lgname"]) != params["lgpassword"]:
                return Response.of({"login": {"result": "Failed", "reason": "Incorrect password."}})
            self.sessions.add(session)
            return Response.of({"login": {"result": "Success"}})
        if self.passwords and session not in self.sessions:
            raise Refused("readapidenied")
        return None
