"""The code of docs/guide/pandas.md runs."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/guide/pandas.md"


def test_the_guide_leads_from_a_frame_to_a_chart(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    for block in re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text(encoding="utf-8")):
        exec(block, names)
    df = names["df"]
    assert df["complaints"].corr(df["rating"]) < -0.3
    assert "breakfast" in [label.get_text() for label in names["chart"].get_yticklabels()]
    assert len(names["aspects"]) and len(names["data"]) == len(df)
    assert names["answer"]("The bed was hard.")["spans"][0]["text"] == "bed"
