"""Where the bridge listens, with which certificate, and what its links begin with."""

import errno
import ipaddress
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

from rulebridge.dsl.errors import RuleError

LOOPBACK = "127.0.0.1"
_EVERYWHERE = {"0.0.0.0": LOOPBACK, "::": "::1"}


@dataclass(frozen=True)
class Address:
    """`url` is how players reach the bridge, where that is not its host and port."""

    host: str = LOOPBACK
    port: int = 0
    tls: ssl.SSLContext | None = None
    url: str | None = None

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    @property
    def is_remote(self) -> bool:
        return bool(self.url) or not self.is_loopback

    @property
    def for_players(self) -> str:
        return self.url or self._written(socket.gethostname() if self.host in _EVERYWHERE else self.host)

    @property
    def for_gm(self) -> str:
        """A certificate fits only the public name."""
        return self.url if self.url and self.tls else self._written(_EVERYWHERE.get(self.host, self.host))

    def refusal(self, error: OSError | UnicodeError) -> RuleError:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            hint = "Stop the program that has it, which may be another rulebridge, or choose another with --port."
            return RuleError("port", f"Port {self.port} is already in use.", hint=hint)
        if code == errno.EACCES:
            return RuleError("port", f"Port {self.port} is not allowed here.", hint="Choose a higher one with --port.")
        hint = "Give --host an address of this computer, or 0.0.0.0 for all of them."
        return RuleError("host", f"The bridge cannot listen on {self.host}: {error}.", hint=hint)

    def _written(self, host: str) -> str:
        return f"{'https' if self.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{self.port}"


def read_host(text: str) -> str:
    host = text.strip().strip("[]")
    if not host or "/" in host or host.count(":") == 1:
        raise RuleError("host", f"--host {text} is not a name or an address alone.", hint="Write --host 0.0.0.0.")
    # Both of its addresses would be bound, and with --port 0 on two ports.
    return LOOPBACK if host.lower() == "localhost" else host


def read_url(text: str) -> str:
    try:
        parts = urlsplit(text.strip())
        fits = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fits = False
    if not fits or parts.path.strip("/") or parts.query or parts.fragment or parts.username:
        hint = "Write it with no path, such as https://table.example.org:8765."
        raise RuleError("bad_value", f"--url {text} is not the address of a site.", hint=hint)
    return f"{parts.scheme}://{parts.netloc}"


def read_certificate(certificate: Path, key: Path | None) -> ssl.SSLContext:
    def locked() -> NoReturn:
        raise RuleError("tls", f"{key or certificate} needs a passphrase.", hint="Give a copy of the key without one.")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        for path in filter(None, (certificate, key)):
            path.open("rb").close()
        context.load_cert_chain(certificate, key, locked)
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise RuleError("tls", f"{key} is not the key of {certificate}.", hint="Give the pair.") from None
        hint = "Give --tls-cert the certificate chain and --tls-key its private key, both as PEM text."
        raise RuleError("tls", f"{certificate} and its key cannot be used.", hint=hint) from None
    except OSError as error:
        message = f"{error.filename} cannot be read: {error.strerror}."
        raise RuleError("unreadable", message, hint="Check its name and permissions.") from None
    return context
