"""Who may ask: the Host header, the login and cross-site requests."""

import base64
import binascii
import secrets
from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LARGEST_BODY = 4096
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def refusal(status: int, why: str) -> Response:
    challenge = {"WWW-Authenticate": 'Basic realm="Hackles", charset="UTF-8"'}
    return JSONResponse({"error": why}, status, challenge if status == 401 else None)


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str], users: Mapping[str, str]) -> None:
        self._app, self._hosts, self._users = app, {*LOOPBACK, *hosts}, users

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        scope["user"] = self._user(headers)
        await (self._refuse(scope, headers) or self._app)(scope, receive, send_guarded)

    def _refuse(self, scope: Scope, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        if _hostname(f"//{host}") not in self._hosts:
            return refusal(400, "This host name is not the console's. See `console_url`.")
        if self._users and not scope["user"]:
            return refusal(401, "Sign in.")
        reading = scope["method"] in ("GET", "HEAD")
        if reading and not scope["path"].startswith("/api/"):
            return None  # a link from a chat message may open a page
        origin = headers.get("origin")
        foreign = origin and _hostname(origin) not in self._hosts
        if foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return refusal(403, "Other sites may not use this API.")
        if reading:
            return None
        # A form cannot send this type, and another site's script would have to ask first.
        if headers.get("content-type", "").partition(";")[0].strip() != "application/json":
            return refusal(415, "Send JSON, as application/json.")
        length = headers.get("content-length", "")
        if "transfer-encoding" in headers or not length.isdecimal() or int(length) > LARGEST_BODY:
            return refusal(413, f"Send a Content-Length of at most {LARGEST_BODY} bytes.")
        return None

    def _user(self, headers: Headers) -> str:
        scheme, _, encoded = headers.get("authorization", "").partition(" ")
        try:
            name, _, password = base64.b64decode(encoded).decode().partition(":")
        except (binascii.Error, ValueError):
            return ""
        known = scheme.lower() == "basic" and name in self._users
        right = secrets.compare_digest(password.encode(), self._users.get(name, "").encode())
        return name if known and right else ""


def _hostname(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
