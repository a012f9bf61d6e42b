"""HTTPS, with an authority that is made for the test."""

import ssl
from datetime import datetime

import pytest
import trustme

from tests.capture.stubs import TOOL, recording_site, saved


@pytest.fixture
def authority(monkeypatch, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


def signed_by(authority, host="127.0.0.1", **options):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(host, **options).configure_cert(context)
    return context


def capture(gate, origin):
    return gate.run("capture", "--name", "stub", "--http", f"{origin}/mcp")


def test_a_private_authority_is_trusted_once_it_is_named(gate, authority):
    with recording_site(tls=signed_by(authority)) as site:
        assert capture(gate, site.origin).code == 0
    assert saved(gate)["tools"] == [TOOL]


@pytest.mark.parametrize("fault", ["is not trusted", "is for another host", "has expired"])
def test_nothing_is_sent_under_a_bad_certificate(gate, authority, fault):
    context = {
        "is not trusted": signed_by(trustme.CA()),
        "is for another host": signed_by(authority, "notes.example"),
        "has expired": signed_by(authority, not_after=datetime(2020, 1, 1)),
    }[fault]
    with recording_site(tls=context) as site:
        assert capture(gate, site.origin).code == 3
    assert site.requests == []
    assert fault in saved(gate)["reason"]


def test_the_wrong_scheme_is_named(gate, authority):
    with recording_site() as site:
        assert capture(gate, site.origin.replace("http", "https")).code == 3
    assert "TLS" in saved(gate)["reason"]
