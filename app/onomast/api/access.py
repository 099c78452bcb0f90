"""Who may call: anyone with a key or, if there are no keys, only programs and our own page on this machine."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Sequence
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.types import ASGIApp, Receive, Scope, Send

_NEEDS_KEY = re.compile(r"/v1/(?!health$)|/metrics")
_NO_KEY = "This needs an API key. Send it in the header 'Authorization: Bearer KEY'."


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return (host or "").lower() == "localhost"


class Access:
    """Decides before the body is read, and notes the caller in the request's state."""

    def __init__(self, app: ASGIApp, keys: Sequence[str]) -> None:
        self._app = app
        # What the store knows a caller by must not help anyone to guess the key.
        self._owners = {
            key.encode(): hashlib.pbkdf2_hmac("sha256", key.encode(), b"onomast", 100_000).hex() for key in keys
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> JSONResponse | None:
        host = request.headers.get("host", "").lower()
        is_foreign_page = request.headers.get("origin", f"http://{host}").lower().partition("://")[2] != host
        request.state.owner = self._owner(request) if self._owners else ""
        if request.state.owner:
            return None
        if self._owners and _NEEDS_KEY.search(request.scope["path"]):
            return JSONResponse({"detail": _NO_KEY}, 401, {"WWW-Authenticate": "Bearer"})
        if is_foreign_page and not (self._owners and request.method == "GET"):
            return JSONResponse({"detail": "Pages of other sites may not call this server."}, 403)
        # Checking the name too stops a foreign page whose own name was made to point at this machine.
        names = re.sub(r"^\[|\]?(:\d+)?$", "", host), (request.scope.get("server") or [None])[0]
        if not self._owners and not all(map(is_loopback, names)):
            return JSONResponse({"detail": "Without ONOMAST_API_KEYS, this server answers only at localhost."}, 403)
        return None

    def _owner(self, request: Request) -> str | None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        key = given.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        return next((owner for known, owner in self._owners.items() if hmac.compare_digest(known, key)), None)


_documented = HTTPBearer(auto_error=False, scheme_name="API key", description="Needed if the server has keys.")


async def caller(request: Request, _: Annotated[object, Depends(_documented)]) -> str:
    owner: str | None = request.state.owner
    if owner is None:
        raise HTTPException(401, _NO_KEY)
    return owner


Owner = Annotated[str, Depends(caller)]
