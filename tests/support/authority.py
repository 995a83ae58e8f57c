"""Certificates for the tests' TLS servers."""
import ipaddress
import os
import subprocess
import tempfile
from pathlib import Path

# Every lab session trusts this one as a system authority. See tests/lab/authority.
LAB = Path(os.environ.get("LAB_DIR", "/var/tmp/skerry-lab")) / "authority"


def request(parent, *arguments):
    folder = Path(tempfile.mkdtemp(dir=parent, prefix="tls-"))
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
                    "-keyout", folder / "key.pem", "-out", folder / "certificate.pem", *arguments],
                   check=True, capture_output=True)
    return folder


def make(parent, name):
    """The folder of a new authority that nothing trusts, with certificate.pem and key.pem."""
    return request(parent, "-subj", f"/CN={name}", "-addext", "keyUsage=critical,keyCertSign")


def alternative_name(host):
    try:
        return f"IP:{ipaddress.ip_address(host)}"
    except ValueError:
        return f"DNS:{host}"


def issue(parent, *hosts, authority=LAB):
    """The files of a certificate for those names or addresses, and of its key."""
    folder = request(parent, "-subj", "/CN=Test server", "-CA", authority / "certificate.pem",
                     "-CAkey", authority / "key.pem", "-addext", "basicConstraints=critical,CA:FALSE",
                     "-addext", "extendedKeyUsage=serverAuth",
                     "-addext", "subjectAltName=" + ",".join(map(alternative_name, hosts)))
    return folder / "certificate.pem", folder / "key.pem"
