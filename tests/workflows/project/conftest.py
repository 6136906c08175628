import shutil

import pytest

from goldspan.workflows.project.advance import advance_project

from .simulation import answer, write_project


@pytest.fixture(autouse=True)
def no_server(monkeypatch, tmp_path):
    """No test may reach a server that the developer has running."""
    monkeypatch.setenv("GOLDSPAN_STUDIO_HOME", str(tmp_path / "no-studio"))
    for name in ("LABEL_STUDIO_URL", "LABEL_STUDIO_API_KEY", "GOLDSPAN_LLM_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "films")


@pytest.fixture(scope="session")
def _trained(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("projects") / "films")
    advance_project(folder)
    answer(folder, "test-ana")
    answer(folder, "round-1-ana")
    advance_project(folder)
    return folder


@pytest.fixture
def trained(_trained, tmp_path):
    """One person's project after its first round, in another place than it was made in."""
    return shutil.copytree(_trained, tmp_path / "moved")
