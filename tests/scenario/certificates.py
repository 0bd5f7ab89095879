"""A certificate authority of the tests' own, and the servers' certificates that it issues."""

import ipaddress
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM
LOOPBACK = ("127.0.0.1", "::1", "localhost", "*.hooks.test")


@dataclass(frozen=True)
class Identity:
    cert: Path
    key: Path


class Authority:
    def __init__(self, folder):
        self._folder = folder
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _unique_name()
        constraints = x509.BasicConstraints(ca=True, path_length=0)
        self.cert = self._write(self._sign(self._name, self._key, constraints, days=7))
        self.loopback = self.issue()

    def issue(self, names=LOOPBACK, days=7):
        """With negative `days`, it has expired."""
        key = ec.generate_private_key(ec.SECP256R1())
        alternatives = x509.SubjectAlternativeName([_alternative(name) for name in names])
        secret = key.private_bytes(
            PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        cert = self._sign(_unique_name(), key, alternatives, days)
        return Identity(self._write(cert), self._write(secret))

    def _sign(self, subject, key, extension, days):
        now = datetime.now(timezone.utc)
        builder = x509.CertificateBuilder(
            issuer_name=self._name,
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(days=30),
            not_valid_after=now + timedelta(days=days),
        ).add_extension(extension, critical=True)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(PEM)

    def _write(self, pem):
        path = self._folder / f"{uuid.uuid4()}.pem"
        path.write_bytes(pem)
        return path


def _unique_name():
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, str(uuid.uuid4()))])


def _alternative(name):
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)
