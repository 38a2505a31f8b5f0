"""The options that say where results go."""

from pathlib import Path

import click

output_file_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(),
    metavar="FILE",
    help="The file to write; - is standard output.",
)
output_folder_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder for the results.",
)
force_option = click.option("--force", is_flag=True, help="Overwrite an earlier result.")
no_report_option = click.option(
    "--no-report",
    "report",
    flag_value=False,
    default=True,
    help="Draw no page or figures. `phylomotif report DIR` can add them later.",
)
