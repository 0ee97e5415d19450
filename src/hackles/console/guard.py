"""Who may ask: the Host header, the login and cross-site requests."""

from collections.abc import Collection
from urllib.parse import urlsplit

from litestar import Litestar
from litestar.datastructures import Cookie, MutableScopeHeaders
from litestar.exceptions import HTTPException
from litestar.types import Message, Receive, Scope, Send

from hackles.console.logins import Logins
from hackles.web.application import AnyRequest, error_reply, refusal

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LARGEST_BODY = 4096
_COOKIE, _YEAR = "hackles_browser", 365 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """It wraps the whole application, as Litestar's middleware sees only known addresses."""

    def __init__(self, app: Litestar, hosts: Collection[str], logins: Logins | None) -> None:
        self._app, self._hosts, self._logins = app, {*LOOPBACK, *hosts}, logins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, added = AnyRequest(scope), dict(_HEADERS)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableScopeHeaders.from_message(message)
                headers.update({name: text for name, text in added.items() if name not in headers})
            await send(message)

        try:
            if _hostname(f"//{request.headers.get('host', '')}") not in self._hosts:
                raise refusal(400, "This host name is not the console's. See `console_url`.")
            scope["user"] = self._sign_in(request, added)
            self._check(request)
        except HTTPException as error:
            reply = error_reply(request, error).to_asgi_response(None, request)
            await reply(scope, receive, send_guarded)
        else:
            await self._app(scope, receive, send_guarded)

    def _sign_in(self, request: AnyRequest, added: dict[str, str]) -> str:
        if not self._logins:
            return ""
        given, address = request.cookies.get(_COOKIE, ""), request.client
        authorization = request.headers.get("authorization", "")
        name = self._logins.sign_in(authorization, address.host if address else "", given)
        if given != (due := self._logins.cookie(name)):
            cookie = Cookie(_COOKIE, value=due, max_age=_YEAR, httponly=True)
            added["Set-Cookie"] = cookie.to_header(header="").strip()
        return name

    def _check(self, request: AnyRequest) -> None:
        headers, reading = request.headers, request.method in ("GET", "HEAD")
        if reading and not request.scope["path"].lstrip("/").startswith("api/"):
            return  # a link from a chat message may open a page
        origin = headers.get("origin")
        foreign = origin and _hostname(origin) not in self._hosts
        if foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            raise refusal(403, "Other sites may not use this API.")
        if reading:
            return
        # A form cannot send this type, and another site's script would have to ask first.
        if headers.get("content-type", "").partition(";")[0].strip() != "application/json":
            raise refusal(415, "Send JSON, as application/json.")
        length = headers.get("content-length", "")
        if "transfer-encoding" in headers or not length.isdecimal() or int(length) > LARGEST_BODY:
            raise refusal(413, f"Send a Content-Length of at most {LARGEST_BODY} bytes.")


def _hostname(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
