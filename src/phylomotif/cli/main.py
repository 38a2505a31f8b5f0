"""The `phylomotif` command: finds the subcommand, and turns errors into one message."""

import gc
import os
import shlex
import sys
from importlib import import_module

import click

from phylomotif.errors import PhylomotifError
from phylomotif.results.run import COMMAND_LINE

COMMANDS = (
    "discover", "enrich", "score", "scan", "footprint", "history", "export", "evaluate", "compare",
    "extract", "tree", "simulate", "report",
)  # fmt: skip
INTERRUPTED = 130


class _Commands(click.Group):
    """Each command is `command` in the module of its name, which imports its work only when run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"phylomotif.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        typed = COMMAND_LINE.set(command_line())
        try:
            return super().invoke(ctx)
        except PhylomotifError as error:
            raise click.ClickException(error.for_command_line()) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error
        except MemoryError as error:
            raise click.ClickException("out of memory. Use fewer regions or species.") from error
        finally:
            COMMAND_LINE.reset(typed)


def command_line() -> str:
    """The command that is running, quoted so that a shell would run it again."""
    return shlex.join(["phylomotif", *sys.argv[1:]])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="phylomotif")
def phylomotif() -> None:
    """Find transcription factor binding motifs in alignments of several species."""


def main() -> None:
    # The work is spread over our own threads; those of BLAS would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)  # importing and compiling make millions of objects that all stay
    bytes(30_000_000)  # after freeing so large a block, glibc keeps freed arrays for the next
    try:
        phylomotif.main(standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        click.echo("Interrupted.", err=True)
        os._exit(INTERRUPTED)  # an ordinary exit would wait for the tasks still running
    finally:
        gc.freeze()  # or Python would spend 0.3 s on its way out, looking for garbage
