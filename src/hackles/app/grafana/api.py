"""Grafana's HTTP API."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

import requests

from hackles.schemas.errors import HacklesError

FOLDER = "hackles"


def push(url: str, token: str, dashboards: Iterable[dict[str, Any]]) -> list[str]:
    """Saves them in Hackles's own folder, over their earlier versions. Returns their addresses."""
    try:
        parts = urlsplit(url.strip().rstrip("/"))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise HacklesError("Grafana's address should look like http://host:3000.") from None
    shown = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}

    def call(method: str, path: str, body: object = None, allowed: tuple[int, ...] = ()) -> int:
        try:
            reply = requests.request(
                method,
                parts.geturl() + path,
                json=body,
                headers=headers,
                timeout=30,
                allow_redirects=False,
            )
        except requests.RequestException as error:
            raise HacklesError(
                f"Cannot reach Grafana at {shown}: {type(error).__name__}."
            ) from None
        if reply.status_code in (200, *allowed):
            return reply.status_code
        if reply.status_code in (401, 403):
            raise HacklesError(
                f"Grafana at {shown} refused access. Set `grafana_token` to the token of a "
                "service account with the Editor role."
            )
        if "provisioned dashboard" in reply.text:
            raise HacklesError(
                f"Grafana at {shown} reads these dashboards from files, and will not save over "
                "them. Update the files with `hackles grafana write FOLDER`."
            )
        if reply.is_redirect:
            raise HacklesError(
                f"{shown} redirects to {reply.headers['Location'][:200]!a}. The token is not sent "
                "on, so give Grafana's own address."
            )
        raise HacklesError(f"{shown}{path} answered HTTP {reply.status_code}: {reply.text[:200]!a}")

    # Grafana 13 tells an editor that a missing folder is forbidden.
    if call("GET", f"/api/folders/{FOLDER}", allowed=(403, 404)) != 200:
        call("POST", "/api/folders", {"uid": FOLDER, "title": "Hackles"})
    addresses = []
    for dashboard in dashboards:
        saving = {"dashboard": dashboard, "folderUid": FOLDER, "overwrite": True}
        call("POST", "/api/dashboards/db", saving)
        addresses.append(f"{shown}/d/{dashboard['uid']}")
    return addresses
