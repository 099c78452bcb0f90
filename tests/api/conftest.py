import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import httpx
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


@contextmanager
def _server_process(url):
    command = [sys.executable, "-m", "onomast", "serve", "--port", "0", "--model", "openai:any", "--base-url", url]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        log = []
        try:
            address = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
            reader = threading.Thread(target=lambda: log.extend(process.stderr))
            reader.start()
            with httpx.Client(base_url=address, timeout=60) as client:
                yield client, log
        finally:
            process.kill()
        reader.join()


@pytest.fixture
def server_process(server):
    """Runs `onomast serve`, gives a client and the log's lines, and ends with kill -9."""
    return partial(_server_process, server.url)
