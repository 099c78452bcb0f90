"""Runs a module, and then writes the process's peak memory in kB: python -m ….watched REPORT MODULE ARGUMENT...

What `wait4` reports would include the peak of the parent.
"""

import re
import runpy
import sys
from pathlib import Path

_, report, *sys.argv = sys.argv
try:
    runpy.run_module(sys.argv[0], run_name="__main__")
finally:
    Path(report).write_text(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
