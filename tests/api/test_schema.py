import subprocess
import sys

import pytest


def test_no_request_made_from_the_schema_causes_a_server_error(server_process, tmp_path):
    pytest.importorskip("schemathesis")
    options = "--checks not_a_server_error --phases examples,fuzzing --max-examples 15 --generation-deterministic"
    with server_process() as (client, _):
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/openapi.json", *options.split()]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-5000:]
