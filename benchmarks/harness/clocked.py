"""Runs a goldspan command, and writes to the file `spent` the CPU seconds of one function in it.

    python clocked.py FUNCTION COMMAND...

It imports no more than the command does, so that the whole process can be timed too.
"""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import goldspan


@contextmanager
def clocking(name, report):
    """Write the CPU seconds of the calls of `goldspan.NAME`, if there are any, to `report`."""
    function, spent = getattr(goldspan, name), []
    module = sys.modules[function.__module__]

    def clocked(*arguments, **options):
        began = sum(os.times()[:4])
        result = function(*arguments, **options)
        spent.append(sum(os.times()[:4]) - began)
        return result

    setattr(module, name, clocked)
    try:
        yield
    finally:
        setattr(module, name, function)
        if spent:
            report.write_text(str(sum(spent)))


if __name__ == "__main__":
    from goldspan.cli.process import run

    with clocking(sys.argv.pop(1), Path("spent")):
        run()
