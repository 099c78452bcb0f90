"""The HTTP API, under /v1."""

from onomast.api.app import create_app
from onomast.api.service import Service

__all__ = ["Service", "create_app"]
