"""The tests' scripted server, which listens on loopback and stands in for a model."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from scripted import ScriptedServer

__all__ = ["ScriptedServer"]
