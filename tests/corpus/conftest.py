"""Made-up pages, the command as a process of its own, and a real PostgreSQL."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest


@pytest.fixture
def model(server, monkeypatch, clean_environment):
    """The scripted server, set as the model of every command."""
    monkeypatch.setenv("ONOMAST_MODEL", "openai:any")
    monkeypatch.setenv("ONOMAST_BASE_URL", server.url)
    return server


@pytest.fixture
def pages(tmp_path):
    def write(count, text="Am Tag {} schrieb Kant aus Königsberg an Cotta, daß er nicht nach Tübingen reisen werde."):
        lines = (json.dumps({"text": text.format(number)}) + "\n" for number in range(count))
        (tmp_path / "pages.jsonl").write_text("".join(lines))
        return tmp_path / "pages.jsonl"

    return write


@pytest.fixture
def launch(tmp_path):
    with ExitStack() as started:

        def start(*arguments, **options):
            command = [sys.executable, "-m", "onomast", *map(str, arguments)]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **options)
            started.enter_context(process)
            started.callback(process.kill)
            return process

        yield start


@pytest.fixture(scope="session")
def postgresql_server():
    pytest.importorskip("psycopg")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    programs = Path(initdb).resolve().parent
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "onomast", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql://onomast@127.0.0.1:{port}"
        run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def postgresql(postgresql_server, monkeypatch, clean_environment):
    """A new database, set as the store."""
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgresql_server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("ONOMAST_STORE", f"{postgresql_server}/{name}")


@pytest.fixture(params=["sqlite", "postgresql"])
def any_store(request):
    if request.param == "postgresql":
        request.getfixturevalue("postgresql")
