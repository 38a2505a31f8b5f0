"""The kinds of path that commands read. `-` is standard input."""

from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, allow_dash=True, path_type=Path)
