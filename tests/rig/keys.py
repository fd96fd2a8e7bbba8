"""Keys and certificates, made on the spot."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from hordehost_server.room.peer import Ticket
from hordehost_server.transport.tickets import shared_key

SECRET = "a shared secret, only for tests: 0123456789"


def secret_file(folder):
    (path := folder / "ticket-secret").write_text(f"{SECRET}\n")
    return path


def ticket(*claims, seconds=3600):
    return shared_key(SECRET).sign(Ticket(*claims), seconds)


def private_pem(key):
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def public_pem(key):
    return key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


def certificate(folder):
    """Writes a self-signed one for 127.0.0.1. Returns its path and its key's."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    day, address = datetime.timedelta(1), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    made = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
    )
    (cert_path := folder / "cert.pem").write_bytes(made.public_bytes(Encoding.PEM))
    (key_path := folder / "key.pem").write_bytes(private_pem(key))
    return cert_path, key_path
