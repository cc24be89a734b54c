"""A git remote's address, which is the same however its URL is written."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_URL = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^/@]+@)?(?P<scp_host>[^/:\\]{2,}):(?!//))"
    r"(?P<path>[^?#]+).*"
)
# Hosts that give one repository several addresses.
_SPELLINGS = (
    (r"^(?:ssh|altssh|www)\.(?=[^/]+\.)", ""),
    (r"^(?:vs-ssh\.visualstudio|dev\.azure)\.com/v3/(?=[^/]+/[^/]+/)", "dev.azure.com/"),
    (r"^([^./]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"^(dev\.azure\.com/[^/]+)/_git/([^/]+)$", r"\1/\2/\2"),  # A repository with its project's name.
    (r"/_(?:git|ssh)/", "/"),
    (r"^([^/]+)/scm/(?=[^/]+/[^/]+$)", r"\1/"),  # Bitbucket Data Center, over HTTPS.
)


class Remote(NamedTuple):
    host: str
    path: str
    over_ssh: bool

    @property
    def name(self) -> str:
        return unquote(self.path.rpartition("/")[2])

    @property
    def address(self) -> str:
        return usual_spelling(f"{self.host}/{self.path}")


def parse_remote(url: str) -> Remote | None:
    """None for a path on this machine. A name and a password in the URL are left out."""
    if not (parts := _URL.fullmatch(url)):
        return None
    path = parts["path"].strip("/").removesuffix(".git")
    remote = Remote(parts["host"] or parts["scp_host"], path, "ssh" in (parts["scheme"] or "ssh"))
    return remote if remote.name and remote.address.isprintable() and len(remote.address) <= 1000 else None


def usual_spelling(address: str) -> str:
    address = unquote(address).lower()
    for pattern, replacement in _SPELLINGS:
        address = re.sub(pattern, replacement, address)
    return address
