from contextlib import ExitStack

import pytest

from goldspan.train.llm import cache, client

from .serving import ChatServer, sensible


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    """Give each test its own cache, no address or key, and short pauses."""
    for name in ("GOLDSPAN_LLM_URL", "GOLDSPAN_LLM_KEY", "OPENAI_BASE_URL", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(client, "_FIRST_PAUSE_SECONDS", 0.001)
    return tmp_path / "llm"


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda reply=sensible: servers.enter_context(ChatServer(reply))
