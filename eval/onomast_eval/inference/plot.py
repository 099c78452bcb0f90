"""Forest plots."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from onomast.errors import TooLargeError
from onomast_eval.inference.findings import METHOD_NAMES, Estimate, Findings

MAX_INTERVALS = 400
# Okabe and Ito's colours. The markers differ too, for print in grey.
_STYLES = {
    "naive": ("#D55E00", "X"),
    "gold": ("#777777", "s"),
    "ppi": ("#009E73", "D"),
    "dsl": ("#0072B2", "o"),
    "bayes": ("#0072B2", "o"),
    "mle": ("#777777", "s"),
}
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "svg.hashsalt": "onomast",
    "axes.formatter.useoffset": False,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_INCHES_PER_INTERVAL = 0.13

_Panel = Mapping[str, Sequence[Estimate]]


def forest_plot(findings: Findings, format: str, shared_axis: bool = False) -> bytes:
    """Each term has a panel and a scale of its own, unless they share an axis."""
    if len(findings.estimates) + len(findings.comparison) > MAX_INTERVALS:
        raise TooLargeError(f"A plot holds up to {MAX_INTERVALS} intervals. Use fewer groups or terms.")
    panels: dict[str, dict[str, list[Estimate]]] = {}
    for (term, group), estimates in findings.side_by_side().items():
        panels.setdefault("" if shared_axis else term, {})[group or term] = estimates
    methods = [
        method for method in _STYLES if any(e.method == method for e in (*findings.estimates, *findings.comparison))
    ]
    heights = [len(rows) * max(len(methods) + 1, 4) * _INCHES_PER_INTERVAL for rows in panels.values()]
    is_level = set(panels) <= {"mean", "total", "Intercept"}

    with rc_context(_SETTINGS), warnings.catch_warnings(action="ignore"):  # of glyphs that the font lacks
        figure = Figure(figsize=(6.5, 1 + sum(heights) + 0.45 * len(panels)), layout="constrained")
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (term, rows) in zip(grid, panels.items(), strict=True):
            _draw(axes, rows, methods, mark_zero=not is_level)
            if len(panels) > 1 and term not in rows:
                axes.set_title(_short(term), loc="left", fontsize=9)
        grid[-1].set_xlabel(f"{findings.scale.capitalize()}, with 95% interval")
        figure.suptitle(textwrap.fill(_short(findings.title, 200), 75), fontsize=11)
        handles = [Line2D([], [], color=_STYLES[method][0], marker=_STYLES[method][1]) for method in methods]
        names = [METHOD_NAMES[method] for method in methods]
        figure.legend(handles, names, loc="outside lower center", ncols=len(methods), frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format=format, dpi=200, metadata=_UNDATED.get(format))
    return image.getvalue()


def _draw(axes: Axes, rows: _Panel, methods: list[str], mark_zero: bool) -> None:
    for position, estimates in enumerate(rows.values()):
        if position % 2:
            axes.axhspan(position - 0.5, position + 0.5, color="#F3F3F3", linewidth=0)
        for estimate in estimates:
            colour, marker = _STYLES[estimate.method]
            height = position + (methods.index(estimate.method) + 1) / (len(methods) + 1) - 0.5
            axes.plot([estimate.low, estimate.high], [height, height], color=colour, linewidth=1.5)
            axes.plot(estimate.estimate, height, color=colour, marker=marker, markersize=4.5)
    left, right = axes.get_xlim()
    # A zero far away would squeeze the intervals into dots.
    if mark_zero and left - (right - left) < 0 < right + (right - left):
        axes.axvline(0, color="black", linewidth=0.7, linestyle=(0, (4, 3)), zorder=1.5)
    axes.set_yticks(range(len(rows)), [_short(label) for label in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#DDDDDD", linewidth=0.5)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _short(text: str, length: int = 40) -> str:
    shown = "".join(filter(str.isprintable, text))
    return shown if len(shown) <= length else f"{shown[: length - 1]}…"
