"""A page in the making: it gathers figures, and ends as the files of a report."""

import math
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from phylomotif.plots.style import as_files
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL
from phylomotif.results.run import Run
from phylomotif.results.wording import WITHOUT_CONTROL
from phylomotif.storage.output import safe_name

_PIXELS_A_POINT = 1.5


class Picture(NamedTuple):
    """A figure as the page embeds it."""

    name: str
    svg: str  # in base 64, like the PDF
    pdf: str
    width: int  # pixels
    facts: Mapping[str, object]  # what its caption needs


@dataclass
class Page:
    files: dict[str, bytes] = field(default_factory=dict)

    def add(self, subject: str, kind: str, figure: Figure, **facts: object) -> Picture:
        name = f"{safe_name(subject)}.{kind}"
        svg, pdf, points = as_files(figure)
        self.files |= {f"figures/{name}.svg": svg, f"figures/{name}.pdf": pdf}
        width = round(points * _PIXELS_A_POINT)
        return Picture(name, b64encode(svg).decode(), b64encode(pdf).decode(), width, facts)

    def finish(self, template: str, run: Run, **values: object) -> Self:
        subject = Path(run.inputs[0].path).name if run.inputs else ""
        text = fill(template, run=run, subject=subject, **values)
        self.files["report.html"] = text.encode(errors="backslashreplace")
        return self

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)


def fill(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("phylomotif.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(p_value=_p_value, counted=_counted, number=_number, share=_share)
    templates.filters["label"] = lambda row: row.name or row.motif
    templates.filters["item_of"] = lambda key, items: items[key]
    templates.globals.update(level=SIGNIFICANCE_LEVEL, without_control=WITHOUT_CONTROL)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates


def _p_value(p: float) -> Markup:
    if p >= 0.001 or math.isnan(p):
        return Markup("= {:.2g}").format(p)
    if p <= 1e-300:
        return Markup("&lt; 10<sup>−300</sup>")
    digits, exponent = f"{p:.0e}".split("e")
    return Markup("= {}&nbsp;×&nbsp;10<sup>−{}</sup>").format(digits, -int(exponent))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def _number(value: float | None, style: str = ",") -> str:
    return "–" if value is None or math.isnan(value) else format(value, style).replace("-", "−")


def _share(value: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    return "<1%" if 0 < value < 0.01 else ">99%" if 0.99 < value < 1 else f"{value:.0%}"
