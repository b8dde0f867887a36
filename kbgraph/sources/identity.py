"""Who we are to a server: the operator's contact, and any token or bot password."""

import os
import re
from importlib.metadata import version
from urllib.parse import quote

import httpx

from kbgraph.errors import InputError

# What Wikimedia's edge takes for a contact (contact_info.lua in its operations/puppet).
_COUNTED = re.compile(
    r"[\w.+-]@[\w-]*[A-Za-z][\w-]*\.[A-Za-z]{2}"
    r"|https?://[\w/.%-]"
    r"|\[\[[Uu]ser:[\w .()-]+\]\]"
    r"|\(\w+:[\w-]+; [Uu]ser:[\w .()-]+\)"
)
_LONGEST_AGENT = 512

_BOT_VARIABLES = ("KBGRAPH_BOT_WIKI", "KBGRAPH_BOT_USER", "KBGRAPH_BOT_PASSWORD")


def user_agent(contact: str) -> str:
    if not contact.strip():
        raise InputError(
            "Sites block clients that name no operator; "
            "give your email or web address with --contact or KBGRAPH_CONTACT"
        )
    contact = quote(" ".join(contact.split()), safe=" @:/;,+=?&#%<>[]()")
    return f"kbgraph/{version('kbgraph')} ({contact}) httpx/{httpx.__version__}"


def require_wikimedia_contact(agent: str) -> None:
    if len(agent) > _LONGEST_AGENT or not _COUNTED.search(agent):
        raise InputError(
            "Wikimedia would not count this contact, and would allow 10 requests a minute; give "
            "--contact or KBGRAPH_CONTACT an email, an https:// address or [[User:Name]] in ASCII"
        )


def bearer_token() -> str:
    token = os.environ.get("KBGRAPH_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):  # or the client's error would quote it
        raise InputError("KBGRAPH_TOKEN holds characters that no token has; set it again")
    return token


def bot_login(api_url: str) -> dict[str, str]:
    """The fields of `action=login`, if the environment's bot password is for this very wiki."""
    wiki, user, password = (os.environ.get(name, "").strip() for name in _BOT_VARIABLES)
    # The whole address, since the wikis of a farm can share a host.
    if wiki != api_url or not (user and password):
        raise InputError(
            f"{api_url} is private (readapidenied); make a password at its Special:BotPasswords, "
            f"and set KBGRAPH_BOT_USER, KBGRAPH_BOT_PASSWORD and KBGRAPH_BOT_WIKI={api_url}"
        )
    if not (user + password).isprintable():
        raise InputError("The bot's name or password holds unprintable characters; set it again")
    return {"lgname": user, "lgpassword": password}
