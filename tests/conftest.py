from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from phylomotif.cli.main import phylomotif

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """No test reads the user's table of alignments, or writes to the user's cache."""
    home = tmp_path_factory.mktemp("home")
    (home / "named_mafs.tsv").write_text("name\treference\tmaf\ttree\tdescription\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHYLOMOTIF_CACHE", str(home / "cache"))
        patch.setenv("PHYLOMOTIF_MAFS", str(home / "named_mafs.tsv"))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the real data in ../shared is not distributed with the project")
    return folder


@pytest.fixture(scope="session")
def run():
    """Run the command in this process. An exception that users would see as a traceback raises."""

    def invoke(*words, status=0):
        result = CliRunner().invoke(phylomotif, [str(w) for w in words], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
