"""Checks passwords, and slows down whoever guesses them.

Wrong guesses count against the client's address, never against a name alone. A browser that has
signed in keeps a cookie, and is counted by itself, so a stranger at its address cannot lock it out.
"""

import base64
import hashlib
import hmac
import math
import secrets
from collections import Counter, deque
from collections.abc import Mapping

from hackles.clock import Clock
from hackles.web.application import refusal

WINDOW_SECONDS = 60
GUESSES_FOR_A_NAME, GUESSES_IN_ALL = 5, 20
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="Hackles", charset="UTF-8"'}
Guesser = tuple[str, bytes]
"""A client, and the digest of a name; with no digest, all the names that the client has tried."""


class Logins:
    """For one thread."""

    def __init__(self, users: Mapping[str, str], secret: bytes, clock: Clock) -> None:
        self._users, self._secret, self._clock = users, secret, clock
        self._wrong: deque[tuple[float, Guesser]] = deque()
        self._counts: Counter[Guesser] = Counter()

    def sign_in(self, authorization: str, address: str, cookie: str) -> str:
        """The user's name, as the settings spell it. Refuses with 401 or 429."""
        typed, password = _credentials(authorization)
        spellings = (name for name in self._users if name.casefold() == typed.casefold())
        name = typed if typed in self._users else next(spellings, "")
        trusted = name and secrets.compare_digest(cookie.encode(), self.cookie(name).encode())
        client = cookie if trusted else address
        digest = hashlib.sha256(typed.casefold().encode()).digest()
        limits = {(client, digest): GUESSES_FOR_A_NAME, (client, b""): GUESSES_IN_ALL}
        self._check(limits)
        if secrets.compare_digest(password.encode(), self._users.get(name, "").encode()) and name:
            return name
        self._wrong.extend((self._clock.monotonic(), guesser) for guesser in limits)
        self._counts.update(limits.keys())
        raise refusal(401, "Sign in.", _CHALLENGE)

    def cookie(self, name: str) -> str:
        """It proves an earlier sign-in with the present password, and gives no access itself."""
        signed = f"console {name}:{self._users[name]}".encode()
        return hmac.digest(self._secret, signed, "sha256").hex()

    def _check(self, limits: dict[Guesser, int]) -> None:
        since = self._clock.monotonic() - WINDOW_SECONDS
        while self._wrong and self._wrong[0][0] <= since:
            _, guesser = self._wrong.popleft()
            self._counts[guesser] -= 1
            if not self._counts[guesser]:
                del self._counts[guesser]
        for guesser, most in limits.items():
            if self._counts[guesser] >= most:
                wait = math.ceil(next(at for at, one in self._wrong if one == guesser) - since)
                why = f"Too many wrong passwords. Try again in {wait} s."
                raise refusal(429, why, {"Retry-After": str(wait)})


def _credentials(authorization: str) -> tuple[str, str]:
    scheme, _, encoded = authorization.partition(" ")
    try:
        name, _, password = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        name = password = ""
    if scheme.lower() != "basic" or not name:  # a browser's first request, which is no guess
        raise refusal(401, "Sign in.", _CHALLENGE)
    return name, password
