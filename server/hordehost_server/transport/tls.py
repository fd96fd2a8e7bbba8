"""The players' port's certificate. A renewed one is taken up without a restart."""

import ssl
from pathlib import Path

from hordehost_protocol.errors import UserError
from hordehost_server.config.loading import read_text
from hordehost_server.telemetry.logs import log


class Certificate:
    def __init__(self, chain: Path, key: Path | None) -> None:
        self._chain, self._key = chain, key or chain
        self._texts = self._read()
        self.context = self._load()

    def _read(self) -> tuple[str, str]:
        return read_text(self._chain, "--tls-cert"), read_text(self._key, "--tls-key")

    def _load(self) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.options |= ssl.OP_NO_RENEGOTIATION
        try:
            # With no password at all, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(self._chain, self._key, password="")
        except OSError as error:
            if getattr(error, "reason", None) == "KEY_VALUES_MISMATCH":
                raise UserError(f"{self._key} is not the key of {self._chain}") from None
            raise UserError(
                f"TLS needs a PEM certificate in {self._chain}, "
                f"and its key, without a passphrase, in {self._key}"
            ) from None
        return context

    def refresh(self) -> None:
        """The old one stays in use until both new files are in place."""
        try:
            if (texts := self._read()) != self._texts:
                self._texts = texts
                self.context = self._load()
                log.info("certificate renewed")
        except UserError as error:
            log.warning("certificate not renewed", reason=str(error))
