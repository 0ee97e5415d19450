"""Wrong passwords slow a guesser down, and lock nobody else out."""

from base64 import b64encode

import pytest
import requests
from litestar.exceptions import HTTPException

from hackles.console.logins import GUESSES_IN_ALL, WINDOW_SECONDS, Logins
from tests.support.clock import FakeClock
from tests.support.console import live_console

USERS = {"Synthetic_mod": "a long pässword"}
RIGHT = ("synthetic_mod", USERS["Synthetic_mod"])


def status(logins, name, password, address="stranger", cookie=""):
    header = f"Basic {b64encode(f'{name}:{password}'.encode()).decode()}"
    try:
        assert logins.sign_in(header, address, cookie) == "Synthetic_mod"
    except HTTPException as refusal:
        return refusal.status_code
    return 200


@pytest.mark.parametrize("cookie", ["", "forged"])
def test_a_guesser_waits_even_with_the_right_password(cookie):
    logins = Logins(USERS, b"secret", clock := FakeClock(0))
    guesses = [status(logins, RIGHT[0], n, cookie=f"{cookie}{n}") for n in range(7)]
    assert guesses == 5 * [401] + 2 * [429]
    assert (status(logins, *RIGHT), status(logins, *RIGHT, address="elsewhere")) == (429, 200)
    clock.sleep(WINDOW_SECONDS)
    assert status(logins, *RIGHT) == 200


def test_guessing_names_is_limited_too():
    logins = Logins(USERS, b"secret", FakeClock(0))
    assert [status(logins, n, "") for n in range(100)].count(401) == GUESSES_IN_ALL


def test_a_stranger_at_the_same_address_does_not_lock_out_a_browser(tmp_path, reader):
    login = tuple(part.encode() for part in RIGHT)
    with live_console(tmp_path, reader, console_users=USERS) as live, requests.Session() as browser:
        url = f"{live.address}/api/threads/t1/actions"
        assert {requests.get(f"{live.address}/queue").status_code for _ in range(9)} == {401}
        assert browser.get(live.address, auth=login).ok
        guesses = [requests.get(live.address, auth=(RIGHT[0], "wrong")) for _ in range(6)]
        assert (guesses[-1].status_code, int(guesses[-1].headers["Retry-After"]) > 0) == (429, True)
        thread = browser.post(url, json={"action": "snooze", "who": "x"}, auth=login).json()
        assert (thread["actions"][0]["who"], thread["silenced"]) == ("Synthetic_mod", True)
        assert browser.get(live.address).status_code == 401
