"""Downloads images whose addresses strangers chose."""

import asyncio
from collections.abc import Iterable

import aiohttp
from yarl import URL

from hackles.schemas.errors import BadRecordError, HacklesError

TOTAL_SECONDS = 20
MOST_REDIRECTS = 3
AT_ONCE = 8
_REDIRECTS = (301, 302, 303, 307, 308)
# Some hosts send a page in place of the image to a client that accepts HTML.
_HEADERS = {"Accept": "image/*", "Accept-Encoding": "identity", "User-Agent": "hackles"}
Origin = tuple[str, str | None, int | None]


class DownloadError(BadRecordError):
    """Its message holds no part of the address, so it may outlive the post's text."""

    def __init__(self, reason: str, transient: bool = False) -> None:
        super().__init__(reason)
        self.transient = transient
        """Whether a later try may succeed."""


class Downloader:
    """For any number of threads. Only `hosts` are allowed."""

    def __init__(self, hosts: Iterable[str], largest: int, seconds: float = TOTAL_SECONDS) -> None:
        self._origins = {_origin_named(host) for host in hosts}
        self._largest, self._seconds = largest, seconds

    def checked(self, address: str, base: URL | None = None) -> URL:
        """The very object that is then requested, so that no second parser can disagree."""
        try:
            url = URL(address, encoded=True)  # previews are signed as they are written
            url = base.join(url) if base else url
            allowed = _origin(url) in self._origins and "@" not in url.raw_authority
        except ValueError:
            allowed = False
        if not (allowed and address.isascii() and address.isprintable() and " " not in address):
            raise DownloadError(
                f"The image {'redirects to' if base else 'is at'} an address that is not allowed."
            )
        return url

    def fetch(self, address: str) -> bytes:
        """Blocks for the time limit at most. Raises `DownloadError`."""
        url = self.checked(address)
        try:
            return asyncio.run(asyncio.wait_for(self._follow(url), self._seconds))
        except TimeoutError:
            raise DownloadError(
                f"The download took over {self._seconds:g} s.", transient=True
            ) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            raise DownloadError("The connection failed.", transient=True) from None

    async def _follow(self, url: URL) -> bytes:
        jar = aiohttp.DummyCookieJar()
        async with aiohttp.ClientSession(headers=_HEADERS, cookie_jar=jar) as session:
            for _ in range(1 + MOST_REDIRECTS):
                async with session.get(url, allow_redirects=False) as reply:
                    if reply.status not in _REDIRECTS:
                        return await self._body(reply)
                    url = self.checked(reply.headers.get("Location", ""), url)
        raise DownloadError("The image redirects too often.")

    async def _body(self, reply: aiohttp.ClientResponse) -> bytes:
        if reply.status != 200:
            transient = reply.status >= 500 or reply.status in (408, 429)
            raise DownloadError(f"The host answered HTTP {reply.status}.", transient)
        body = bytearray()
        while max(len(body), reply.content_length or 0) <= self._largest:
            if not (chunk := await reply.content.read(2**16)):  # decoded, if it was compressed
                return bytes(body)
            body += chunk
        raise DownloadError(f"The image is larger than {self._largest:,} bytes.")


def _origin(url: URL) -> Origin:
    return url.scheme, url.raw_host and url.raw_host.lower(), url.port


def _origin_named(host: str) -> Origin:
    try:
        url = URL(host.strip() if "://" in host else f"https://{host.strip()}")
        bare = url.raw_path_qs == "/" and not url.user and "*" not in host
        if url.scheme in ("http", "https") and url.raw_host and bare:
            return _origin(url)
    except ValueError:
        pass
    raise HacklesError(
        f"`screen_hosts` has {host!r}. Write a host, like images.example.org, "
        "or an origin, like http://127.0.0.1:8000."
    )
