"""Image downloads over https, from a loopback host with a certificate of the test's own."""

import os
import ssl
import subprocess
import sys

import trustme

from tests.support.media import Media

# In a process of its own, as aiohttp reads the trusted authorities when it is imported.
DOWNLOAD = """
import sys
from hackles.screening.downloads import Downloader, DownloadError

downloader = Downloader([address.rpartition("/")[0] for address in sys.argv[1:]], 1000)
for address in sys.argv[1:]:
    try:
        print(downloader.fetch(address).decode())
    except DownloadError as error:
        print(error)
"""


def host(authority, name):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return Media(context)


def test_only_a_trusted_certificate_for_the_hosts_own_name_is_accepted(tmp_path):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "authority.pem")
    with (
        host(trusted, "127.0.0.1") as right,
        host(trusted, "images.example.org") as misnamed,
        host(trustme.CA(), "127.0.0.1") as unknown,
    ):
        addresses = [one.add("a.png", b"picture") for one in (right, misnamed, unknown)]
        addresses.append(right.redirect("plain", addresses[0].replace("https", "http")))
        printed = subprocess.check_output(
            [sys.executable, "-c", DOWNLOAD, *addresses],
            env=os.environ | {"SSL_CERT_FILE": str(tmp_path / "authority.pem")},
            text=True,
        )
    assert printed.splitlines() == [
        "picture",
        *2 * ["The connection failed."],
        "The image redirects to an address that is not allowed.",
    ]
    assert (misnamed.asked, unknown.asked) == ({}, {})
