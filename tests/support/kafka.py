"""One real Apache Kafka node, in KRaft mode, on loopback."""

import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support.waiting import eventually

POM = Path(__file__).parents[2] / "infra/kafka/pom.xml"
JARS = POM.parent / "target/dependency"
USER, PASSWORD = "synthetic_user", "a test-only password"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [one.getsockname()[1] for one in sockets]


class Broker:
    """Listens in plain text at `address`, and with TLS and SCRAM at `secure_address`."""

    def __init__(self, folder):
        stamp = JARS / "fetched"
        if not stamp.exists() or stamp.read_bytes() != POM.read_bytes():
            fetch = ["mvn", "-q", "-B", "-f", POM, "dependency:copy-dependencies"]
            subprocess.run(fetch, check=True)
            stamp.write_bytes(POM.read_bytes())
        self.address, self.secure_address, control = (f"127.0.0.1:{p}" for p in free_ports(3))
        self.certificate, keys = folder / "broker.pem", folder / "broker.p12"
        self._settings, self._log, self._process = (
            folder / "server.properties",
            folder / "log",
            None,
        )
        keytool = ["keytool", "-keystore", keys, "-storepass", "testing", "-alias", "broker"]
        names = ["-dname", "CN=broker", "-ext", "san=ip:127.0.0.1"]
        self._run([*keytool, "-genkeypair", "-keyalg", "EC", *names])
        self._run([*keytool, "-exportcert", "-rfc", "-file", self.certificate])
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{control}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},SASL_SSL://{self.secure_address},"
            f"CONTROLLER://{control}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,"
            "CONTROLLER:PLAINTEXT",
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": "org.apache.kafka.common."
            "security.scram.ScramLoginModule required;",
            "ssl.keystore.location": keys,
            "ssl.keystore.password": "testing",
            "log.dirs": folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "group.initial.rebalance.delay.ms": 0,
            "log.cleaner.dedupe.buffer.size": 2**23,
        }
        self._settings.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        account = ["--add-scram", f'SCRAM-SHA-512=[name={USER},password="{PASSWORD}"]']
        storage = ["format", "-t", "A" * 21 + "Q", "-c", self._settings, *account]
        self._run(self._java("kafka.tools.StorageTool", *storage))

    def start(self):
        with self._log.open("wb") as log:
            command = self._java("kafka.Kafka", self._settings)
            self._process = subprocess.Popen(command, stdout=log, stderr=log)

        def started():
            assert self._process.poll() is None, self._log.read_text()[-3000:]
            return "Kafka Server started" in self._log.read_text()

        eventually(started)

    def send_signal(self, number):
        self._process.send_signal(number)

    def close(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _java(self, *arguments):
        light = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        return ["java", *light, "-cp", f"{JARS}/*", *arguments]

    def _run(self, command):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
