"""Standard error: the commands' notes, and progress as a bar on a terminal or a line a stage."""

import logging
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from time import monotonic
from typing import Any, NoReturn

import click
from tqdm import tqdm

_LOG = logging.getLogger("phylomotif")
_SECONDS_A_LINE = 30  # in a log, between estimates of the time left


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(record.getMessage(), file=sys.stderr)


def say(*lines: str) -> None:
    _LOG.info("\n".join(lines))


def where(options: Mapping[str, Any]) -> str:
    """The last line of a command that writes a folder."""
    folder = Path(options["output"])
    return f"Open {folder / 'report.html'}" if options.get("report") else f"Wrote {folder}."


def _listen(context: click.Context, _: click.Parameter, quiet: bool) -> None:
    handler, level = _AboveTheBar(), _LOG.level
    _LOG.addHandler(handler)
    _LOG.setLevel(logging.ERROR if quiet else logging.INFO)
    context.find_root().call_on_close(lambda: _LOG.removeHandler(handler))
    context.find_root().call_on_close(lambda: _LOG.setLevel(level))


quiet_option = click.option(
    "-q", "--quiet", is_flag=True, expose_value=False, callback=_listen,
    help="Print nothing but errors.",
)  # fmt: skip


def run_with_progress(command: Callable[..., None], **options: Any) -> None:
    from phylomotif.kernels.compiler import compilations

    bars: dict[str, tqdm[NoReturn]] = {}  # the one that is shown, by its stage
    has_bar = sys.stderr.isatty() and _LOG.isEnabledFor(logging.INFO)

    began = told = monotonic()
    compiled_before: int | None = compilations()

    def explain_the_wait() -> None:
        nonlocal compiled_before
        if compiled_before is not None and compilations() > compiled_before:
            say("Compiling for this processor. This takes some seconds, on the first run only.")
            compiled_before = None

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal began, told
        explain_the_wait()
        if stage not in bars:
            close()
            began = told = monotonic()
            bars[stage] = tqdm(
                desc=stage, total=total or None, leave=False, unit="", disable=not has_bar
            )
            if not has_bar:
                say(f"{stage} ...")
        elif not has_bar and 0 < done < total and monotonic() > told + _SECONDS_A_LINE:
            told = monotonic()
            left = tqdm.format_interval((told - began) * (total - done) / done)
            say(f"{stage}: {done / total:.0%}, about {left} left ...")
        bars[stage].total = total or None
        bars[stage].update(done - bars[stage].n)

    def close() -> None:
        if bars:
            bars.popitem()[1].close()

    try:
        command(progress=progress, **options)
        explain_the_wait()
    finally:
        close()
