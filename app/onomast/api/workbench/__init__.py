"""The routes that the workbench's page calls."""

from onomast.api.workbench import documents, profiles, register, runs

ROUTERS = documents.router, runs.router, profiles.router, register.router
