import os
import shutil
import subprocess
import sys
from pathlib import Path

from phylomotif.kernels import compiler

CALLER = """
from callee import answer
from compiler import compilations, kernel

@kernel
def ask():
    return answer()

print(ask(), compilations() > 0)
"""
CALLEE = "from compiler import kernel\n@kernel\ndef answer():\n    return {}\n"


def test_the_cache_is_used_until_a_callee_in_another_file_or_the_processor_changes(tmp_path):
    shutil.copy(Path(compiler.__file__), tmp_path)
    (tmp_path / "caller.py").write_text(CALLER)

    def run(answer, **processor):
        (tmp_path / "callee.py").write_text(CALLEE.format(answer))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | processor
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        return subprocess.check_output(command, env=environment, text=True).strip()

    assert [run(1), run(1), run(2)] == ["1 True", "1 False", "2 True"]
    indexes = len(list(tmp_path.rglob("*ask*.nbi")))
    assert [run(2, NUMBA_CPU_NAME="generic"), run(2)] == ["2 True", "2 False"]
    assert len(list(tmp_path.rglob("*ask*.nbi"))) == indexes + 1
