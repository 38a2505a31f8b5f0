"""`phylomotif report`."""

from pathlib import Path

import click

from phylomotif.cli.model_options import quiet_option
from phylomotif.cli.progress import progress_bar


@click.command("report")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@quiet_option
def command(folder: Path, quiet: bool) -> None:
    """Draw a result's page and figures again.

    DIR is a folder that discover or evaluate wrote. Its report.html and figures are drawn anew
    from the saved tables, which are not changed; the input data is not needed.
    """
    from phylomotif.commands.report import rebuild_report

    with progress_bar(quiet) as progress:
        page = rebuild_report(folder, progress)
    if not quiet:
        click.echo(f"Open {page}", err=True)
