"""Tickets: JWTs by which a studio's backend lets a player in. PyJWT is loaded only if needed."""

import json
import re
import secrets
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from hordehost_protocol.codecs import check_nesting
from hordehost_protocol.errors import DecodeError, UserError
from hordehost_protocol.validation import faults_of
from hordehost_server.config.loading import read_text
from hordehost_server.config.settings import HostSettings
from hordehost_server.room.peer import Rejection, Ticket

if TYPE_CHECKING:
    import jwt

AUDIENCE = "hordehost"
CLOCK_SKEW_S = 10
LIFETIME_MAX_S = 366 * 24 * 3600
"""It catches an expiry in milliseconds, which would never come."""
CLAIMS_BYTES_MAX, CLAIMS_NESTING_MAX = 2048, 8
"""For the custom claims as compact JSON. That much leaves a ticket room for all else."""

_PEM = re.compile(r"-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----")
_CURVES = {"secp256r1": "ES256", "secp384r1": "ES384", "secp521r1": "ES512"}
_CLAIMS = ("sub", "room", "role", "name")
RESERVED_CLAIMS = frozenset((*_CLAIMS, "iss", "aud", "exp", "nbf", "iat", "jti"))


class BadTicket(Rejection):
    def __init__(self, reason: str, code: str = "bad_ticket") -> None:
        super().__init__(code, reason)


class TicketKey(NamedTuple):
    """A key is good for one algorithm, so a ticket cannot choose how it is checked."""

    bound: "jwt.Key"

    def sign(self, ticket: Ticket, lifetime_s: float) -> str:
        import jwt

        claims = {name: value for name, value in zip(_CLAIMS, ticket, strict=False) if value}
        terms = {"aud": AUDIENCE, "exp": round(time.time() + lifetime_s)}
        return jwt.encode({**(ticket.claims or {}), **claims, **terms}, self.bound)


_check = TypeAdapter(Ticket).validate_python


def ticket_from(*claims: Any, custom: dict[str, Any] | None = None) -> Ticket:
    """From untrusted values, in the order of its fields."""
    if custom:
        _check_custom(custom)
    try:
        return _check(claims)._replace(claims=custom or None)
    except ValidationError as error:
        ((at, fault),) = faults_of(error, 1)
        raise BadTicket(f"the ticket's {_CLAIMS[int(at[0])]}: {fault}") from None


def _check_custom(claims: dict[str, Any]) -> None:
    """They go into the journal and the match, which must be able to hold them."""
    try:
        check_nesting(claims, CLAIMS_NESTING_MAX + 1)
        size = len(json.dumps(claims, ensure_ascii=False, separators=(",", ":")).encode())
    except DecodeError:
        limits = f"be nested at most {CLAIMS_NESTING_MAX} deep, with numbers that fit in 64 bits"
        raise BadTicket(f"the ticket's custom claims must {limits}") from None
    except UnicodeEncodeError:
        raise BadTicket("the ticket's custom claims hold half of a character") from None
    if size > CLAIMS_BYTES_MAX:
        limit = f"at most {CLAIMS_BYTES_MAX:,} bytes as JSON"
        raise BadTicket(f"the ticket's custom claims may have {limit}, not {size:,}")


def shared_key(secret: str) -> TicketKey:
    import jwt

    try:
        return TicketKey(jwt.Key.load(secret, "HS256"))
    except jwt.InvalidKeyError:
        raise UserError("the ticket secret is a key; give that as --ticket-public-key") from None


def pem_keys(path: Path, private: bool) -> list[TicketKey]:
    import jwt
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization

    kind = "PRIVATE KEY" if private else "PUBLIC KEY"
    load_private = partial(serialization.load_pem_private_key, password=None)
    load: Any = load_private if private else serialization.load_pem_public_key
    blocks = [b.encode() for b in _PEM.findall(read_text(path, "the ticket key")) if kind in b]
    try:
        keys = list(map(load, blocks))
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise UserError(f"{path} has a key that is damaged or needs a passphrase") from None
    if not keys:
        raise UserError(f"{path} has no {kind.lower()} in PEM form (-----BEGIN {kind}-----)")
    return [
        TicketKey(jwt.Key.load(key, _algorithm(key.public_key() if private else key, path)))
        for key in keys
    ]


def _algorithm(public_key: Any, path: Path) -> str:
    from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

    if isinstance(public_key, ed25519.Ed25519PublicKey):
        return "EdDSA"
    if isinstance(public_key, ec.EllipticCurvePublicKey) and public_key.curve.name in _CURVES:
        return _CURVES[public_key.curve.name]
    if isinstance(public_key, rsa.RSAPublicKey) and public_key.key_size >= 2048:
        return "RS256"
    raise UserError(f"{path}: a key must be Ed25519, P-256, P-384, P-521, or RSA of 2,048 bits")


class Tickets:
    """The keys that a host trusts."""

    def __init__(self, settings: HostSettings) -> None:
        self._keys: list[TicketKey] = []
        if settings.ticket_secret:
            self._keys.append(shared_key(settings.ticket_secret.get_secret_value()))
        if settings.ticket_public_key:
            self._keys += pem_keys(settings.ticket_public_key, private=False)
        self.required = bool(self._keys)
        if self.required and settings.open:
            raise UserError("--open and a ticket key contradict each other; keep one")
        if settings.is_public and not self.required and not settings.open:
            raise UserError(
                "other machines could join this host; set HORDEHOST_TICKET_SECRET or "
                "--ticket-public-key so that they need a ticket, or pass --open to let anyone in"
            )
        if self.required:
            self._own = shared_key(secrets.token_hex(32))
            self._keys.append(self._own)

    def issue(self, ticket: Ticket, lifetime_s: float) -> str | None:
        """One that is good in this process alone, or None if none is needed."""
        return self._own.sign(ticket, lifetime_s) if self.required else None

    def verify(self, text: str | None) -> Ticket | None:
        """None on an open host, whatever it is shown."""
        if not self.required:
            return None
        if not text:
            raise BadTicket("this host lets in only players with a ticket", "ticket_required")
        claims = self._claims(text.strip())
        if type(claims["exp"]) not in (int, float) or claims["exp"] > time.time() + LIFETIME_MAX_S:
            raise BadTicket("the ticket's exp must be in seconds since 1970, at most a year ahead")
        role = claims.get("role") or "player"
        custom = {name: value for name, value in claims.items() if name not in RESERVED_CLAIMS}
        return ticket_from(
            claims["sub"], claims.get("room"), role, claims.get("name"), custom=custom
        )

    def _claims(self, text: str) -> dict[str, Any]:
        import jwt

        for key in self._keys:
            try:
                return jwt.decode(
                    text,
                    key.bound,
                    options={"require": ["sub", "exp"], "verify_iat": False},
                    audience=AUDIENCE,
                    leeway=CLOCK_SKEW_S,
                )
            except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
                continue
            except jwt.ExpiredSignatureError:
                raise BadTicket("the ticket has expired", "ticket_expired") from None
            except (jwt.MissingRequiredClaimError, jwt.InvalidAudienceError):
                raise BadTicket(f'a ticket needs sub, exp, and "aud": "{AUDIENCE}"') from None
            except jwt.ImmatureSignatureError:
                raise BadTicket("the ticket is not valid yet") from None
            except (jwt.InvalidTokenError, ValueError, TypeError, OverflowError, RecursionError):
                # The library's words may quote the ticket.
                raise BadTicket("the ticket is not a JWT with text for its sub") from None
        raise BadTicket("the ticket is not signed with a key that this host has")
