import time
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from onomast.api import Service, create_app


@pytest.fixture
def serve(server):
    """Starts the API on the scripted model server, with the given settings."""
    with ExitStack() as stack:

        def start(models=("openai:any",), **settings):
            app = create_app(Service.configure(models, base_url=server.url, retries=0, **settings))
            return stack.enter_context(TestClient(app, base_url="http://localhost"))

        yield start


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return value

    return wait
