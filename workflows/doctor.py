"""Finds what is installed, what is missing, and whether the bundled models run."""

import os
import platform
from collections.abc import Callable, Collection
from functools import partial
from importlib import metadata
from typing import TYPE_CHECKING

from msgspec import Struct
from packaging.requirements import Requirement

from goldspan.corpora.errors import how_to_install
from goldspan.corpora.results import Result, frame_of
from goldspan.nets import interpreting

if TYPE_CHECKING:
    from pandas import DataFrame


EXTRAS = {
    "studio": "rounds on a Label Studio server",
    "encoders": "--preset best, and BERT and RoBERTa",
    "vectors": "Word2Vec and vector files",
    "parquet": "Parquet files",
    "http": "inputs on a web server",
    "llm": "label --llm",
    "tune": "goldspan tune",
    "cluster": "--scheduler",
    "imdbpy": "--imdbpy",
    "datasets": "to_hugging_face in Python",
}
_SENTENCE = "The plot is dull."


class CheckResult(Struct):
    """Holds the result of one check of the installation."""

    name: str
    # `missing` is something optional; `broken` stops goldspan's main path.
    state: str
    detail: str


class Diagnosis(Result, Struct):
    """Holds the versions and the findings of all checks."""

    goldspan: str
    python: str
    system: str
    healthy: bool
    # The version of each package that goldspan can use, or None.
    packages: dict[str, str | None]
    findings: list[CheckResult]

    def to_frame(self) -> "DataFrame":
        """Return a row for each check."""
        return frame_of(CheckResult, self.findings)


def doctor(download: Collection[str] = ()) -> Diagnosis:
    """Check which extras are installed, and whether the bundled models run.

    `download` names bundled taggers whose encoders are fetched and tried too.
    """
    needs = [Requirement(line) for line in metadata.requires("goldspan") or ()]
    groups = {"core": [need for need in needs if need.marker is None]} | {
        extra: [need for need in needs if _is_for(need, extra)] for extra in EXTRAS
    }
    packages = {need.name: _version(need.name) for group in groups.values() for need in group}
    findings = [_check_group(name, group, packages) for name, group in groups.items()]
    trials: dict[str, Callable[[], tuple[str, str]]] = {"rules": _label, "tagger": _tag}
    trials |= {"compiler": _compiler, "device": _device, "Label Studio": _studio}
    trials |= {name: partial(_tag, name) for name in download}
    with interpreting.while_short():
        findings += [_try(name, trial) for name, trial in trials.items()]
    return Diagnosis(
        metadata.version("goldspan"),
        platform.python_version(),
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        all(finding.state != "broken" for finding in findings),
        packages,
        findings,
    )


def _is_for(need: Requirement, extra: str) -> bool:
    """Say whether an extra needs a package, even one that this Python cannot have."""
    return bool(need.marker and need.marker.evaluate({"extra": extra, "python_version": "3.11"}))


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _check_group(name: str, needs: list[Requirement], found: dict[str, str | None]) -> CheckResult:
    unmet = [
        f"{need.name}{need.specifier}" + (f" (found {version})" if version else "")
        for need in needs
        if not (version := found[need.name]) or not need.specifier.contains(version, True)
    ]
    if name == "core":
        problem = f"needs {', '.join(unmet)}. Install goldspan again."
        return CheckResult(
            name, *(("broken", problem) if unmet else ("ok", f"{len(needs)} packages"))
        )
    if unmet:
        return CheckResult(name, "missing", f"for {EXTRAS[name]}. {how_to_install(name)}")
    return CheckResult(name, "ok", f"for {EXTRAS[name]}")


def _try(name: str, trial: Callable[[], tuple[str, str]]) -> CheckResult:
    try:
        return CheckResult(name, *trial())
    except Exception as error:  # Whatever a damaged install raises is the finding.
        return CheckResult(name, "broken", f"{type(error).__name__}: {error}".splitlines()[0])


def _label() -> tuple[str, str]:
    from goldspan.rules import Labeller

    return _found(len(Labeller()(_SENTENCE).spans or ()), "the movie pack")


def _tag(model: str | None = None) -> tuple[str, str]:
    from .sources import load

    return _found(len(load(model, device="cpu")(_SENTENCE).spans or ()), "the bundled tagger")


def _found(spans: int, who: str) -> tuple[str, str]:
    return "ok" if spans else "broken", f"{who} finds {spans} spans in a test sentence"


def _compiler() -> tuple[str, str]:
    import numba  # It refuses a numpy that is too new for it.

    return "ok", f"numba {numba.__version__} compiles the kernels once, on the first long input"


def _device() -> tuple[str, str]:
    from goldspan.nets.devices import choose_device

    return "ok", f"encoders run on {choose_device()}"


def _studio() -> tuple[str, str]:
    from goldspan.annotate.label_studio.server import SERVER_VERSION, LocalServer, NoHomeError

    try:
        installed = LocalServer().is_installed
    except NoHomeError:
        return "missing", "it needs a home folder. Set HOME."
    if installed:
        return "ok", f"{SERVER_VERSION}; start it with: goldspan studio start"
    return "missing", "goldspan studio start installs it, in about 1 GB"
