"""Every error that Onomast raises on purpose. The message names the cause and the next step.

OnomastError          the run cannot go on (exit status 1)
├── InputError        bad usage, file or profile (exit status 2)
│   └── TooLargeError input past a stated limit
├── BusyError         a queue is full; the same request may work later
└── ModelError        the model cannot be used: bad key, no quota, unknown name, no server
"""

import importlib.util


class OnomastError(Exception):
    pass


class InputError(OnomastError):
    pass


class TooLargeError(InputError):
    pass


class BusyError(OnomastError):
    pass


class ModelError(OnomastError):
    pass


def require_extra(extra: str, *modules: str, note: str = "") -> None:
    """Stop with the install command unless the modules of an optional extra are present."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            command = f'pip install ".[{extra}]"' + (f" ({note})" if note else "")
            raise OnomastError(f"This needs the package {module}. In the Onomast folder, run: {command}")
