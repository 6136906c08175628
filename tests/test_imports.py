"""Imports run one way at every level, and setup.cfg declares what the source imports.

The source is read, not run, so imports inside functions and for type checking count too.
"""

import ast
import sys
from collections import defaultdict
from configparser import ConfigParser
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
STAGES = {"recommend", "annotate", "train", "rules", "syntax", "nets", "corpora"}
# The table in docs/architecture.md.
MAY_IMPORT = {
    "cli": {"workflows", "reports", *STAGES},
    "workflows": {"reports", *STAGES},
    "reports": STAGES,
    "recommend": {"nets", "corpora"},
    "annotate": {"syntax", "corpora"},
    "train": {"rules", "syntax", "nets", "corpora"},
    "rules": {"syntax", "nets", "corpora"},
    "syntax": {"nets", "corpora"},
    "nets": set(),
    "corpora": set(),
}
# Declared for the sake of another package, which does not ask for it itself.
NEVER_IMPORTED = {
    "sqlalchemy": "cinemagoer",
    "requests": "fsspec",
    "protobuf": "transformers",
    "sentencepiece": "transformers",
}
# Modules that are part of another package's installation.
COMES_WITH = {"distributed": "dask", "huggingface_hub": "transformers"}


def imports_in(source, package):
    """Each line and absolute name, with the modules that `import_extra` loads."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                yield from ((node.lineno, each.name) for each in names)
            case ast.ImportFrom(module, names, level):
                base = resolve_name("." * level + (module or ""), package)
                yield from ((node.lineno, f"{base}.{each.name}") for each in names)
            case ast.Call(ast.Name("import_extra" | "import_module"), [ast.Constant(name), *_]):
                yield node.lineno, resolve_name(name, package)


@cache
def imports_of(folder):
    files = (ROOT / folder).rglob("*.py") if folder else ROOT.glob("__*__.py")
    return [
        (f"{path}:{line}", name.split("."))
        for path in sorted(file.relative_to(ROOT) for file in files)
        for line, name in imports_in(
            (ROOT / path).read_bytes(), ".".join(("goldspan", *path.parent.parts))
        )
    ]


@pytest.fixture(scope="module")
def setup():
    config = ConfigParser()
    config.read(ROOT / "setup.cfg", encoding="utf-8")
    return config


def test_every_kind_of_import_is_seen():
    source = (
        "import a.b\nif TYPE_CHECKING:\n from ...train import c\n"
        "def f():\n from ... import nets\n import_extra('d.e', 'x', 'y')"
    )
    found = sorted(imports_in(source, "goldspan.rules.mining"))
    assert found == [(1, "a.b"), (3, "goldspan.train.c"), (5, "goldspan.nets"), (6, "d.e")]


def test_setup_lists_every_package_and_the_table_every_folder(setup):
    packages = {
        ".".join(("goldspan", *file.parent.relative_to(ROOT).parts))
        for folder in MAY_IMPORT
        for file in (ROOT / folder).rglob("*.py")
    }
    assert set(setup["options"]["packages"].split()) == {"goldspan", *packages}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    allowed = [["goldspan", each] for each in (folder, *MAY_IMPORT[folder])]
    assert [
        f"{place} imports {'.'.join(name)}"
        for place, name in imports_of(folder)
        if name[0] == "goldspan" and name[:2] not in allowed
    ] == []


def module_imports(folder):
    """Pairs of a module in the folder and a module of goldspan that it imports, as paths."""
    for place, name in imports_of(folder):
        for parts in (name[1:], name[1:-1]) if name[:2] == ["goldspan", folder] else ():
            files = (Path(*parts).with_suffix(".py"), Path(*parts, "__init__.py"))
            if found := [file for file in files if (ROOT / file).is_file()]:
                yield Path(place.rpartition(":")[0]), found[0]
                break


def cycle_in(pairs):
    graph = defaultdict(set)
    for importer, imported in pairs:
        graph[importer] |= {imported} - {importer}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return [str(each) for each in error.args[1]]
    return None


def test_a_cycle_is_found():
    assert cycle_in(["ab", "bc", "cc"]) is None
    assert set(cycle_in(["ab", "bc", "ca", "cd"])) == set("abc")


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_no_modules_import_each_other(folder):
    pairs = list(module_imports(folder))
    assert pairs and cycle_in(pairs) is None


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_no_sub_packages_import_each_other(folder):
    def siblings():
        for importer, imported in module_imports(folder):
            downwards = zip(importer.parents[::-1], imported.parents[::-1], strict=False)
            yield from [(one, other) for one, other in downwards if one != other][:1]

    assert cycle_in(siblings()) is None


def test_what_is_imported_is_declared_and_what_is_declared_is_imported(setup):
    lines = setup["options"]["install_requires"] + setup["options.extras_require"]["all"]
    declared = {canonicalize_name(Requirement(n).name) for n in lines.splitlines() if n}
    owners, used, undeclared = packages_distributions(), set(), {}
    for place, (module, *_) in (
        each for folder in ("", *MAY_IMPORT) for each in imports_of(folder)
    ):
        if module != "goldspan" and module not in sys.stdlib_module_names:
            names = [COMES_WITH[module]] if module in COMES_WITH else owners.get(module, [module])
            found = declared.intersection(map(canonicalize_name, names))
            used |= found
            if not found:
                undeclared[module] = place
    assert undeclared == {}
    assert declared - used == {name for name, user in NEVER_IMPORTED.items() if user in used}
