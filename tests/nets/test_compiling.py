"""When kernels are compiled, and where they and other results are cached."""

import os
import runpy
import subprocess
import sys
import tempfile

import numba
import pytest

from goldspan.nets import interpreting
from goldspan.nets.caches import cache_folder, cached

KERNEL = """
from goldspan.nets.compiling import compiled

@compiled
def double(number):
    return 2 * number
"""


@pytest.fixture
def spare(tmp_path, monkeypatch):
    """Files stand where the folders would be, which stops root too."""
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    (tmp_path / "kernel.py").write_text(KERNEL)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"goldspan-cache-{os.getuid()}"


def double(folder):
    return runpy.run_path(str(folder / "kernel.py"))["double"](21)


def test_a_kernel_is_kept_in_a_private_temporary_folder(spare):
    assert double(spare.parent) == 42
    assert list(spare.rglob("*.nbc")) and spare.stat().st_mode & 0o777 == 0o700
    assert numba.config.CACHE_DIR == ""


def test_a_folder_that_others_can_write_is_not_used(spare):
    spare.mkdir()
    spare.chmod(0o777)
    assert double(spare.parent) == 42
    assert not list(spare.iterdir())
    with pytest.raises(PermissionError, match="XDG_CACHE_HOME"):
        cache_folder()


def test_a_user_without_any_home_can_cache_and_stem(spare, tmp_path):
    """As in a container that is started with a user id of its own."""
    code = (
        "import pwd; pwd.getpwuid = {}.__getitem__\n"
        "import kernel; kernel.double(21)\n"
        "from goldspan.train.sentiment.edtcnet.stems import stem\n"
        "from goldspan.workflows.doctor import _studio\n"
        "from goldspan.nets.caches import cache_folder\n"
        "print(stem('batteries'), _studio()[0], cache_folder().parent)"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", code], env={"TMPDIR": str(tmp_path)}, cwd=tmp_path, text=True
    )
    assert said == f"batteri missing {tmp_path}\n"
    assert list(spare.rglob("*.nbc")) and not (tmp_path / "~").exists()


def test_one_sentence_needs_no_compiler(tmp_path):
    (tmp_path / "one.txt").write_text("Tom Hanks is superb, but the plot drags.")
    command = [sys.executable, "-X", "importtime", "-m", "goldspan", "label", "one.txt", "-o", "-"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert '"label":"Person"' in done.stdout
    assert " numpy\n" in done.stderr and " numba\n" not in done.stderr


def test_only_a_short_job_is_interpreted(monkeypatch):
    monkeypatch.setattr(interpreting, "_allowance", 600)
    with interpreting.while_short():
        interpreting.expect(20)
        assert interpreting.active
    assert not interpreting.active
    with interpreting.while_short():
        interpreting.expect(600)
        assert not interpreting.active
    with interpreting.while_short():
        assert not interpreting.active


def test_a_cached_result_is_made_again_if_it_is_stale_or_damaged(spare):
    source, made = spare.parent / "kernel.py", iter(range(9))

    def get():
        return cached("count", [source], made.__next__)

    assert (get(), get()) == (0, 0)
    source.write_text("changed")
    assert (get(), get()) == (1, 1)
    (entry,) = (spare / "built").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"K\x01.", b"K\x07."))
    assert (get(), get()) == (2, 2)
    spare.chmod(0o777)
    assert (get(), get()) == (3, 4)
