"""The benchmark of rounds runs, in its quick mode."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.server


def test_the_benchmark_of_rounds(data):
    command = [sys.executable, Path(__file__).parents[4] / "benchmarks/rounds.py"]
    printed = subprocess.check_output([*command, "--quick", "--running"], text=True)
    assert re.search(r"^pull +CPU.*\d", printed, re.MULTILINE)
