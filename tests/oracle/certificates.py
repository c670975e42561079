"""Certificates for 127.0.0.1, and the bundles that vouch for them."""

import ssl
import subprocess
from pathlib import Path

CERTIFICATES = Path(__file__).resolve().parents[2] / "target/oracle-certificates"
BUNDLE_VARIABLES = ("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE")
CERTIFIED = ["unknown", *(f"{kind}-{variable.lower()}" for variable in BUNDLE_VARIABLES for kind in ("signed", "own"))]


def certify() -> None:
    """A bundle holds an authority, and a server's certificate that signs itself, as `openssl req -x509` makes one."""
    CERTIFICATES.mkdir(parents=True, exist_ok=True)
    address = "-addext subjectAltName=IP:127.0.0.1"
    make("unknown", address)
    for variable in BUNDLE_VARIABLES:
        name = variable.lower()
        make(name, "-addext keyUsage=keyCertSign")
        make(f"signed-{name}", f"{address} -addext basicConstraints=CA:FALSE -CA {name}.crt -CAkey {name}.key")
        make(f"own-{name}", address)
        bundle = [(CERTIFICATES / f"{part}.crt").read_text() for part in (name, f"own-{name}")]
        (CERTIFICATES / f"{variable}.pem").write_text("".join(bundle))


def make(name: str, options: str) -> None:
    if (CERTIFICATES / f"{name}.crt").exists():
        return
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650"
    command = f"{request} -subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
    subprocess.run(command.split(), cwd=CERTIFICATES, check=True, capture_output=True)


def context(name: str) -> ssl.SSLContext:
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(CERTIFICATES / f"{name}.crt", CERTIFICATES / f"{name}.key")
    return server
