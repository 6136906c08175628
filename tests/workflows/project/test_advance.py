"""`goldspan next`, through files."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from msgspec.structs import replace

import goldspan
from goldspan.annotate.rounds.store import Round
from goldspan.annotate.selection_source import is_chosen
from goldspan.corpora import GoldspanError, Span, read_reviews, write_reviews
from goldspan.train.llm import cache
from goldspan.workflows.project.advance import advance_project
from goldspan.workflows.project.folder import Project
from goldspan.workflows.project.reviews import copy_key, outside_test
from goldspan.workflows.project.status import project_status
from goldspan.workflows.project.template import _IGNORED

from ...train.llm.serving import ChatServer
from .simulation import (
    REVIEWS,
    TRAINING,
    TRUTH,
    answer,
    edit,
    snapshot,
    texts,
    write_inputs,
    write_project,
)


def waiting(status):
    return {(task.person, task.round): task.left for task in status.waiting}


def test_the_first_run_opens_a_blind_test_part_and_a_round_and_says_who_must_do_what(cli, project):
    shown = cli("next", project).stdout
    assert (
        "answer 20 reviews of test" in shown and str(project / "tasks/round-1-ana.jsonl") in shown
    )
    assert not any(one.spans for one in read_reviews(project / "tasks/test-ana.jsonl"))
    assert "predictions" not in (project / "rounds/test/import/ana.json").read_text()
    assert all(one.spans for one in read_reviews(project / "tasks/round-1-ana.jsonl"))
    before = snapshot(project)
    assert "Nothing was due" in cli("next", project, "--new-round").stderr
    assert snapshot(project) == before


def test_one_person_gets_gold_a_model_and_tags_and_no_round_unasked(trained):
    before = snapshot(trained)
    status = advance_project(trained)
    assert (status.done, status.waiting, snapshot(trained)) == ([], [], before)
    assert [(one.name, one.agreement) for one in status.rounds] == [
        ("test", None),
        ("round-1", None),
    ]
    source, model = status.scores
    assert source.f1.value == pytest.approx(2 / 3) and model.gain.low > 0
    assert (status.current, status.advice.action) == ("model-1", "go on")
    assert len(texts(trained / "tagged.jsonl")) == 120
    alone = goldspan.evaluate(trained / "test.jsonl", trained / "models/model-1")
    assert (alone.scores.micro.f1, alone.trained_on) == (pytest.approx(model.f1.value), 0)


def test_a_model_records_the_hashes_that_its_gold_has(trained):
    (made,) = goldspan.load(trained / "models/model-1").record.provenance.rounds
    stamps = [one.meta["curation"]["round"] for one in read_reviews(trained / "gold.jsonl")]
    assert {(one["name"], one["answers"]) for one in stamps} == {("round-1", made.answers)}
    assert made.answers in (trained / "models/model-1/README.md").read_text()


def test_a_worse_model_does_not_become_current(trained):
    edit(trained, round_size=60)
    assert waiting(advance_project(trained, new_round=True)) == {("ana", "round-2"): 60}
    tagged = (trained / "tagged.jsonl").read_bytes()
    answer(trained, "round-2-ana", lambda spans: [replace(spans[0], start=0)])
    status = advance_project(trained)
    assert status.scores[-1].name == "model-2" and status.scores[-1].gain.high < 0
    assert (status.current, status.advice.action) == ("model-1", "check the answers")
    assert (trained / "tagged.jsonl").read_bytes() == tagged


def test_the_test_part_stays_frozen_and_unlearned_when_the_inputs_gain_its_copies(trained):
    test = texts(trained / "test.jsonl")
    copies = [text.upper().replace(".", "!!") for text in test]
    write_inputs(trained, [*copies, *(review.text for review in REVIEWS)])
    assert [line.split()[0] for line in advance_project(trained).done] == ["Read", "Tagged"]
    edit(trained, round_size=500, training=TRAINING | {"silver": 500})
    advance_project(trained, new_round=True)
    assert texts(trained / "test.jsonl") == test
    unlabelled = {copy_key(one.text) for one in outside_test(Project(trained))}
    assert len(unlabelled) == 180 and unlabelled.isdisjoint(map(copy_key, test))
    for path in ("rounds/round-2/sample.jsonl", ".goldspan/silver.jsonl"):
        learned = set(map(copy_key, texts(trained / path)))
        assert len(learned) == 160 and learned.isdisjoint(map(copy_key, test))


def test_a_larger_test_size_adds_reviews_and_all_is_scored_on_them(trained):
    first = texts(trained / "test.jsonl")
    edit(trained, test_size=30)
    assert waiting(advance_project(trained)) == {("ana", "test-2"): 10}
    answer(trained, "test-2-ana")
    status = advance_project(trained)
    assert (status.test_reviews, len(status.scores)) == (30, 2)
    assert texts(trained / "test.jsonl")[:20] == first


def test_each_change_redoes_only_what_it_outdates(trained):
    def steps(**changes):
        edit(trained, **changes)
        return [" ".join(line.split()[:2]) for line in advance_project(trained).done]

    labels = ["Feature", "Opinion"]
    assert steps(team=["ben"], schema={"guideline": "Be brief.", "labels": labels}) == []
    write_reviews(REVIEWS, trained / "all.jsonl")
    assert steps(source="all.jsonl") == ["Scored all.jsonl"]
    renaming = {"schema": {"labels": ["Part", "Opinion"]}, "renamed": {"Feature": "Part"}}
    assert [step.split()[0] for step in steps(source="none", **renaming)] == [
        *("Curated", "Curated", "Trained", "Scored", "Tagged")
    ]
    assert {one.spans[0].label for one in read_reviews(trained / "gold.jsonl")} == {"Part"}


def test_a_round_without_answers_follows_the_settings_and_one_with_answers_keeps_them(project):
    advance_project(project)
    sample = texts(project / "rounds/round-1/sample.jsonl")
    answer(project, "test-ana", count=5)
    edit(project, team=["ben", "cy"], source="none", schema={"labels": ["Feature"]})
    status = advance_project(project)
    test, first = (Round(project / "rounds" / name) for name in ("test", "round-1"))
    assert (test.plan.labels, first.plan.labels) == (["Feature", "Opinion"], ["Feature"])
    assert [(one.text, one.spans) for one in first.sample.values()] == [(t, None) for t in sample]
    assert status.rounds[0].answers == 5 and waiting(status) == {
        **{("ben", "test"): 15, ("cy", "test"): 20},
        **{("ben", "round-1"): 20, ("cy", "round-1"): 20},
    }
    assert advance_project(project).done == []


def test_a_lower_size_shrinks_only_what_nobody_has_begun(project):
    edit(project, team=["ana", "ben"])
    advance_project(project)
    drawn = texts(project / "tasks/test-ana.jsonl")
    answer(project, "round-1-ana", count=5)
    edit(project, team=["ana"], test_size=8, round_size=8)
    assert waiting(advance_project(project)) == {("ana", "test"): 8, ("ana", "round-1"): 15}
    assert set(texts(project / "tasks/test-ana.jsonl")) < set(drawn)
    assert advance_project(project).done == []


def test_a_guideline_that_was_fixed_midway_is_not_blamed_again(project):
    edit(project, team=["ana", "ben"], source="none")
    advance_project(project)
    answer(project, "test-ana")
    answer(project, "test-ben", lambda spans: spans[:1])
    assert advance_project(project).advice.label == "Opinion"
    edit(project, schema={"guideline": "Mark each Opinion.", "labels": ["Feature", "Opinion"]})
    assert advance_project(project).advice.label is None
    assert "Mark each Opinion." in (project / "rounds/test/import/config.xml").read_text()
    assert advance_project(project).done == []


def test_a_sources_own_categories_are_not_asked_for(project):
    spans = [Span(0, 2, "Feature", category="time")]
    write_reviews([replace(one, spans=spans) for one in REVIEWS[::2]], project / "features.jsonl")
    advance_project(project)
    assert not Round(project / "rounds/round-1").plan.schema.categories
    assert b'"category"' not in (project / "tasks/round-1-ana.jsonl").read_bytes()


def test_a_leavers_reviews_go_to_the_others_and_close_stops_the_waiting(project):
    edit(project, team=["ana", "ben"], overlap=1)
    advance_project(project)
    answer(project, "test-ben", count=4)
    edit(project, team=["ana"])
    assert waiting(advance_project(project))["ana", "test"] == 16
    assert not list(project.glob("tasks/*ben*"))
    status = advance_project(project, close=True)
    assert [one.stage for one in status.rounds] == ["closed", "annotation"]
    assert status.test_reviews == 4


def test_disputes_go_to_the_supervisor_and_poor_agreement_names_the_label(project, tmp_path):
    edit(project, team=["ana", "ben"], supervisor="sue", source="none")
    advance_project(project)
    for name in ("test", "round-1"):
        answer(project, f"{name}-ana")
        answer(project, f"{name}-ben", lambda spans: spans[:1])
    status = advance_project(project)
    assert waiting(status) == {("sue", "test"): 20, ("sue", "round-1"): 20}
    for name in ("test", "round-1"):
        answer(project, f"{name}-sue.disputes")
    assert project_status(project).advice.action == "next"
    advance_project(project)
    assert all(len(one.spans) == 2 for one in read_reviews(project / "test.jsonl"))
    status = project_status(project, html=tmp_path / "status.html")
    assert (status.advice.action, status.advice.label) == ("fix the guideline", "Opinion")
    assert status.rounds[1].agreement.value == pytest.approx(2 / 3)
    page = (tmp_path / "status.html").read_text()
    assert "Fix the guideline for Opinion" in page and str(tmp_path) not in page


def test_exports_conll_and_quotes_are_answers_and_a_programs_labels_are_not(project):
    advance_project(project)
    tasks = json.loads((project / "rounds/round-1/import/ana.json").read_text())[:4]
    for number, task in enumerate(tasks, 1):
        own = {"id": number, "result": task["predictions"][0]["result"], "lead_time": 1200}
        task |= {"id": number, "annotations": [own | {"was_cancelled": number == 4}]}
    (project / "answers/project-7.json").write_text(json.dumps(tasks))
    first, second, third = (TRUTH[text] for text in texts(project / "tasks/test-ana.jsonl")[:3])
    goldspan.write_corpus([first], project / "answers/ana.conll")
    quoted = {"text": second.text, "spans": [{"text": second.text[:2], "label": "Feature"}]}
    (project / "answers/typed.jsonl").write_text(json.dumps(quoted))
    write_reviews(
        [replace(third, spans=[Span(0, 2, "Feature", source="model")])],
        bad := project / "answers/a.jsonl",
    )
    with pytest.raises(GoldspanError, match="a program made these spans"):
        advance_project(project)
    bad.unlink()
    test, round_ = advance_project(project).rounds
    assert (test.answers, test.hours, round_.answers, round_.hours) == (2, None, 3, 1)
    assert round_.notes == ["ana skipped 1 review, which nobody waits for."]


def test_a_kill_at_any_write_loses_nothing_and_opens_no_second_round(tmp_path, monkeypatch):
    whole = write_project(tmp_path / "whole", reviews=12, round_size=3, test_size=3)
    advance_project(whole)
    real = {name: getattr(Path, name) for name in ("rename", "replace")}
    for step in count():
        folder = write_project(tmp_path / f"killed-{step}", reviews=12, round_size=3, test_size=3)
        writes = count()

        def killing(name, writes=writes, step=step):
            def move(path, target):
                if next(writes) == step:
                    raise KeyboardInterrupt
                return real[name](path, target)

            return move

        with monkeypatch.context() as patch:
            for name in real:
                patch.setattr(Path, name, killing(name))
            try:
                advance_project(folder, new_round=True)
                break
            except KeyboardInterrupt:
                pass
        advance_project(folder, new_round=True)
        assert snapshot(folder).keys() == snapshot(whole).keys()
        assert snapshot(folder / "tasks") == snapshot(whole / "tasks")
    assert step > 10


def test_two_runs_at_once_open_one_round(project):
    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(lambda _: advance_project(project, new_round=True).done, range(2)))
    assert sorted(map(bool, done)) == [False, True]
    assert sorted(path.name for path in (project / "rounds").iterdir()) == ["round-1", "test"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_what_git_takes_shows_the_status_and_trains_the_same_model_again(trained, tmp_path):
    (trained / ".gitignore").write_text(_IGNORED)
    for command in ("init -q", "add .", "checkout-index -a --prefix=../clone/"):
        subprocess.run(["git", *command.split()], cwd=trained, check=True)
    clone, scores = tmp_path / "clone", project_status(trained).scores
    assert project_status(clone).scores == scores and not (clone / "models").exists()
    assert advance_project(clone).scores == scores
    assert (clone / "tagged.jsonl").read_bytes() == (trained / "tagged.jsonl").read_bytes()


def test_an_edited_gold_file_is_kept(trained):
    (trained / "gold.jsonl").write_text("mine")
    advance_project(trained)
    assert (trained / "gold.jsonl.1.bak").read_text() == "mine"


def test_several_sources_are_merged_and_each_is_scored(trained):
    write_reviews(REVIEWS, trained / "all.jsonl")
    edit(trained, source=["features.jsonl", "all.jsonl"])
    names = [one.name for one in advance_project(trained).scores]
    assert names == ["features.jsonl", "all.jsonl", "features.jsonl + all.jsonl", "model-1"]


def test_merged_sources_pre_label_the_reviews_that_they_differ_on(project):
    write_reviews(
        [*list(read_reviews(project / "features.jsonl"))[1::2], *REVIEWS[::2]], project / "b.jsonl"
    )
    edit(project, source=["features.jsonl", "b.jsonl"], round_size=36)
    advance_project(project)
    sample = Round(project / "rounds/round-1").sample.values()
    assert [int(TRUTH[one.text].id[1:]) % 2 for one in sample if is_chosen(one)] == [0] * 6


def test_a_project_cannot_name_where_a_language_model_gets_the_reviews(project, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "not meant for goldspan")
    edit(project, source="llm:tiny")
    with pytest.raises(GoldspanError, match="nothing was sent"):
        advance_project(project)
    edit(project, llm_url="anywhere")
    with pytest.raises(GoldspanError, match="unknown key `llm_url`"):
        advance_project(project)


def test_a_language_model_gets_no_test_review_as_an_example_and_never_tags_all(
    trained, monkeypatch
):
    monkeypatch.setattr(cache, "cache_folder", lambda: trained.parent)
    write_reviews([*read_reviews(trained / "test.jsonl"), REVIEWS[-1]], trained / "examples.jsonl")
    edit(trained, source="llm:tiny", examples="examples.jsonl")
    with ChatServer(lambda *_: {"spans": []}) as server:
        status = advance_project(trained, llm_url=server.url)
    assert status.done == ["Scored llm:tiny on the test part."] and len(server.bodies) == 20
    test = texts(trained / "test.jsonl")
    for request in map(str, server.bodies):
        assert REVIEWS[-1].text in request and sum(text in request for text in test) == 1
    assert advance_project(trained).done == []


def test_a_task_file_can_be_corrected_by_hand_and_its_faults_name_it(project):
    edit(project, team=["ana", "ben"], source="generic")
    advance_project(project)
    given, done = project / "tasks/round-1-ana.jsonl", project / "answers/round-1-ana.jsonl"
    task = next(one for one in map(json.loads, given.read_text().splitlines()) if one.get("spans"))
    words = [span["text"] for span in task["spans"]]
    task["spans"][0] = {"text": "no such words", "label": "Feature"}
    given.write_text(json.dumps(task))
    (project / "answers/notes.txt").write_text("Back on Monday.")
    (project / "answers/Thumbs.db").write_bytes(b"\xd0\xcf\x11\0")
    assert not advance_project(project, tell=(said := []).append).done
    assert [Path(line.split()[0]).name for line in said] == ["notes.txt:", given.name]

    shutil.move(given, done)
    advance_project(project, tell=(said := []).append)
    assert f"{done}: spans dropped, since their words are not in the text: 1" in said
    (vote,) = goldspan.load_answers(project / "rounds/round-1").votes
    assert [span.text for span in vote.spans] == words[1:] != []

    done.rename(copy := done.with_name("round-1-ben.jsonl"))
    with pytest.raises(GoldspanError, match="named after ben, and its `annotator` is ana"):
        advance_project(project)
    copy.write_text(json.dumps(task), encoding="utf-16")
    with pytest.raises(GoldspanError, match="Save it as UTF-8"):
        advance_project(project)


def test_close_does_not_stop_at_the_disputes_that_it_finds(project):
    edit(project, team=["ana", "ben"], source="none")
    advance_project(project)
    answer(project, "round-1-ana")
    answer(project, "round-1-ben", lambda spans: spans[:1])
    assert {task.round for task in advance_project(project, close=True).waiting} == {"test"}
