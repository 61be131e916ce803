import datetime
import ipaddress
from pathlib import Path

import psycopg2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from recall_site.db.url import database_settings
from recall_site.environment import mail_server
from scripts.postgres import Certificate, throwaway_cluster

URL = "cockroach://recall:secret@db.example:26257/recall"


def certificate(folder, name):
    """Its own authority, for 127.0.0.1."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    valid = (now - datetime.timedelta(hours=1), now + datetime.timedelta(days=1))
    draft = x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), *valid)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem, files = serialization.Encoding.PEM, Certificate(folder / f"{name}.crt", folder / f"{name}.key")
    files.chain.write_bytes(draft.add_extension(address, False).sign(key, hashes.SHA256()).public_bytes(pem))
    files.key.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    return files


@pytest.mark.only("postgresql")
def test_the_ca_file_decides_which_server_is_trusted(database, tmp_path):
    ours, theirs = certificate(tmp_path, "ours"), certificate(tmp_path, "theirs")

    def is_encrypted(url, ca):
        wrapper = ConnectionHandler({"default": database_settings(url, tmp_path, ca_file=str(ca.chain))})["default"]
        wrapper.ensure_connection()
        try:
            return wrapper.connection.info.ssl_in_use
        finally:
            wrapper.close()

    with throwaway_cluster(durable=False, tls=ours) as cluster:
        assert is_encrypted(f"{cluster.url}?sslmode=require&sslrootcert=/on/another/machine", ours)
        with pytest.raises(OperationalError, match="certificate verify failed"):
            is_encrypted(cluster.url, theirs)
        with pytest.raises(OperationalError, match="does not match host name"):
            is_encrypted(cluster.url.replace("127.0.0.1", "localhost"), ours)


@pytest.mark.sqlite
def test_a_cockroach_url_keeps_its_own_options():
    found = database_settings(f"{URL}?sslmode=verify-full&sslrootcert=/ca.crt&options=--cluster%3Da-1", Path())

    assert (found["ENGINE"], found["PORT"]) == ("django_cockroachdb", 26257)
    assert (
        found["OPTIONS"].items()
        >= {"sslmode": "verify-full", "sslrootcert": "/ca.crt", "options": "--cluster=a-1"}.items()
    )
    assert found["OPTIONS"]["isolation_level"] == psycopg2.extensions.ISOLATION_LEVEL_SERIALIZABLE


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("url", "ca_file", "complaint"),
    [(URL, "/no/such.crt", "is not a file"), (f"{URL}?sslmode=disable", __file__, "would ignore")],
)
def test_a_ca_file_that_would_protect_nothing_is_refused(url, ca_file, complaint):
    with pytest.raises(ImproperlyConfigured, match=complaint) as refused:
        database_settings(url, Path(), ca_file=ca_file)

    assert "secret" not in str(refused.value)


@pytest.mark.sqlite
def test_a_malformed_mail_address_is_refused_without_its_password(monkeypatch):
    monkeypatch.setenv("RECALL_EMAIL_URL", "smtp://user:sec/ret@host")

    with pytest.raises(ImproperlyConfigured, match="must look like smtp") as refused:
        mail_server("RECALL_EMAIL_URL")

    assert (refused.value.__suppress_context__, "sec" in str(refused.value)) == (True, False)
