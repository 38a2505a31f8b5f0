"""What the user is told of choices that were made for them, and of what was left out."""

import logging


def note(*lines: str) -> None:
    """The command line shows these, and Python those who turn on logging at level INFO."""
    if lines:
        logging.getLogger("phylomotif").info("\n".join(lines))
