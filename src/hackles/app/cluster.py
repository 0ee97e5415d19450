"""Connects a role to the servers that its settings name."""

import ssl
from pathlib import Path

from hackles.app.settings import Settings
from hackles.schemas.errors import HacklesError
from hackles.streams.kafka.cluster import Cluster


def open_cluster(settings: Settings) -> Cluster:
    """With its topics in place."""
    cluster = Cluster(
        [server.strip().removeprefix("kafka://") for server in settings.kafka.split(",")],
        settings.kafka_prefix,
        settings.kafka_partitions,
        _tls(settings),
        settings.kafka_sasl_mechanism,
        settings.kafka_username,
        settings.kafka_password,
        settings.text_seconds,
    )
    cluster.prepare()
    return cluster


def _tls(settings: Settings) -> ssl.SSLContext | None:
    named = settings.kafka_ca_file, settings.kafka_cert_file, settings.kafka_key_file
    if not (settings.kafka_tls or any(named)):
        return None
    authority, certificate, key = (Path(name).expanduser() if name else None for name in named)
    try:
        context = ssl.create_default_context(cafile=authority)
        if certificate:
            context.load_cert_chain(certificate, key)
    except OSError as error:
        raise HacklesError(f"Cannot load {', '.join(filter(None, named))}: {error}.") from None
    return context
