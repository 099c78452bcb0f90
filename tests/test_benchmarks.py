import subprocess
import sys
from pathlib import Path

from scripted import ScriptedServer


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=Path(__file__).parents[1], capture_output=True, text=True)


def test_a_peer_reaches_only_the_scripted_server():
    with ScriptedServer() as allowed, ScriptedServer() as other:
        done = python(
            "-c",
            "import socket; from benchmarks.peers.child import confine\n"
            f"confine({allowed.server_port})\n"
            f"for port in {allowed.server_port}, {other.server_port}:\n"
            "    socket.socket().connect(('127.0.0.1', port)); print(port)",
        )
    assert done.stdout.split() == [str(allowed.server_port)]
    assert "allows only its own server" in done.stderr


def test_a_feature_is_timed_through_all_three_interfaces(corpora):
    done = python("-m", "benchmarks.features", str(corpora), "--only", "Read page")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[2].count(" MB |") == 3
