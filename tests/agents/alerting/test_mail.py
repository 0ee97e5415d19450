"""E-mail, through apprise to a real SMTP server on loopback."""

import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from hackles.agents.alerting.routes import UndeliveredError, service
from hackles.schemas.incidents import Message

TEXT = "Two people have traded 4 attacks in «<b>Café</b>»\nhttps://example.org/thread"


class Mailbox:
    def __init__(self):
        self.envelopes, self.answer = [], "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.envelopes.append(envelope)
        return self.answer


@pytest.fixture
def mail():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Mailbox(), "127.0.0.1", port)
    server.start()
    address = f"mailto://127.0.0.1:{port}?from=hackles@example.org&to=mods@example.org"
    yield server.handler, service(address, "`notify`")
    server.stop()


def test_a_message_arrives_with_its_text_as_text(mail):
    mailbox, route = mail
    route.send(Message("id", "alert", "testing", 1, "A fight in r/testing", TEXT))
    (envelope,) = mailbox.envelopes
    letter = message_from_bytes(envelope.content, policy=policy.default)
    assert (envelope.rcpt_tos, letter["Subject"]) == (["mods@example.org"], "A fight in r/testing")
    assert "«<b>Café</b>»" in letter.get_body(["plain"]).get_content()
    page = letter.get_body(["html"])
    assert page is None or "<b>" not in page.get_content()


def test_a_refusal_is_not_taken_for_a_delivery(mail):
    mailbox, route = mail
    mailbox.answer = "451 Try again later"
    with pytest.raises(UndeliveredError):
        route.send(Message("id", "alert", "testing", 1, "A fight", TEXT))
