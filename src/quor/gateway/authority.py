"""The deployment's own certificate authority. Only sandboxes trust it, and its key never leaves the host."""

import functools
import ipaddress
import os
import ssl
import tempfile
from datetime import date, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from sqlalchemy import Connection

from quor.gateway.addresses import is_address
from quor.gateway.server_names import on_server_name
from quor.gateway.tables import documents
from quor.store import Database, Vault, new_id, now

_PEM = serialization.Encoding.PEM
_USES = ("digital_signature", "content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
_USES_TOO = ("key_cert_sign", "crl_sign", "encipher_only", "decipher_only")


class Authority:
    def __init__(self, certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> None:
        self.certificate = certificate
        self._key = key
        self._contexts = functools.lru_cache(256)(self._make_context)

    def context_for(self, host: str) -> ssl.SSLContext:
        """It refuses a handshake that names another host."""
        return self._contexts(host, now().date())

    def _make_context(self, host: str, day: date) -> ssl.SSLContext:
        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.IPAddress(ipaddress.ip_address(host)) if is_address(host) else x509.DNSName(host)
        certificate = (
            _builder(_name(host[:64]), self.certificate.subject, key, self._key, days=7, authority=False)
            .add_extension(x509.SubjectAlternativeName([name]), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .sign(self._key, hashes.SHA256())
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        _load(context, certificate.public_bytes(_PEM) + _key_text(key))
        context.set_alpn_protocols(["http/1.1"])

        def check_name(asked: str | None) -> int | None:
            agrees = asked is None or asked.lower().removesuffix(".") == host
            return None if agrees else ssl.ALERT_DESCRIPTION_UNRECOGNIZED_NAME

        on_server_name(context, check_name)
        return context


async def load_authority(database: Database, vault: Vault) -> Authority:
    """Makes one the first time."""

    def load(connection: Connection) -> Authority:
        own = documents.c.name == "authority"
        connection.execute(
            documents.delete().where(own, documents.c.sealed_key.is_(None))
        )  # its key was lost
        if row := connection.execute(documents.select().where(own)).first():
            stored = serialization.load_pem_private_key(vault.open(row.sealed_key).encode(), None)
            assert isinstance(stored, ec.EllipticCurvePrivateKey)
            return Authority(x509.load_pem_x509_certificate(row.content.encode()), stored)
        key, name = ec.generate_private_key(ec.SECP256R1()), _name(f"Quor Sandbox gateway {new_id()}")
        certificate = _builder(name, name, key, key, days=20 * 365, authority=True).sign(key, hashes.SHA256())
        content, sealed = certificate.public_bytes(_PEM).decode(), vault.seal(_key_text(key).decode())
        connection.execute(documents.insert().values(name="authority", content=content, sealed_key=sealed))
        return Authority(certificate, key)

    return await database.write(load)


def _builder(
    subject: x509.Name,
    issuer: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    signer: ec.EllipticCurvePrivateKey,
    *,
    days: int,
    authority: bool,
) -> x509.CertificateBuilder:
    """With all the extensions that strict checking, the default from Python 3.13, insists on."""
    uses = dict.fromkeys(_USES + _USES_TOO, False)
    uses.update(digital_signature=True, key_cert_sign=authority, crl_sign=authority)
    start, end = now() - timedelta(days=1), now() + timedelta(days=days)
    return (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number(), start, end)
        .add_extension(x509.BasicConstraints(authority, 0 if authority else None), critical=True)
        .add_extension(x509.KeyUsage(**uses), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False
        )
    )


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _key_text(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())


def _load(context: ssl.SSLContext, chain: bytes) -> None:
    """`ssl` reads only from a path. Only on Linux can that be one in memory."""
    if hasattr(os, "memfd_create"):
        with open(os.memfd_create("certificate"), "wb", buffering=0) as memory:
            memory.write(chain)
            context.load_cert_chain(f"/proc/self/fd/{memory.fileno()}")
    else:
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(chain)
            context.load_cert_chain(file.name)
