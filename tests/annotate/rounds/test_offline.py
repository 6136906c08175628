"""Whole rounds through import files and exports, which need no server."""

import json
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

from goldspan.annotate.curation.merge import curate_answers
from goldspan.annotate.rounds.store import Round
from goldspan.corpora import GoldspanError, Review, Span, write_reviews
from goldspan.corpora.readers.label_studio.masking import unmasked
from goldspan.rules.pack.loading import load_pack
from goldspan.workflows.annotation.rounds import open_round, pull_round
from goldspan.workflows.answers import load_answers

TEAM = ["ann01", "ann02", "ann03"]


@pytest.fixture
def folder(silver, tmp_path):
    open_round(silver, tmp_path / "round1", TEAM, size=6, overlap=2, blind=0, offline=True)
    return tmp_path / "round1"


def tasks_of(folder, name):
    return json.loads((folder / "import" / f"{name}.json").read_text())


def keys_of(folder, name):
    return [unmasked(task["data"])["goldspan_id"] for task in tasks_of(folder, name)]


@pytest.fixture
def answer(folder, make):
    """Accept the pre-labels of someone's tasks, and put the export where a pull finds it."""

    def run(name, count=None, **fields):
        tasks = tasks_of(folder, name)[:count]
        for task in tasks:
            result = task["predictions"][0]["result"] if "predictions" in task else []
            task["annotations"] = [make.annotation(**{"result": result, **fields})]
        return make.file(f"round1/exports/{name}.json", tasks)

    return run


def test_open_writes_prefilled_and_blind_tasks_and_the_packs_guideline(cli, silver, tmp_path):
    (tmp_path / "team.txt").write_text("\n".join(TEAM))
    folder = tmp_path / "round1"
    command = ["round", "open", silver, folder, "--annotators", tmp_path / "team.txt"]
    shown = cli(*command, "--size", 10, "--offline").stdout
    assert all(str(folder / "import" / f"{name}.json") in shown for name in TEAM)
    tasks = [task for name in TEAM for task in tasks_of(folder, name)]
    assert Counter("predictions" in task for task in tasks) == {True: 27, False: 3}
    result = next(task for task in tasks if "predictions" in task)["predictions"][0]["result"]
    labels = [item["value"]["labels"] for item in result if item["type"] != "relation"]
    assert labels == [["Feature (negative)"], ["Opinion"], ["Movie"]] and len(result) == 4
    config = ElementTree.parse(folder / "import" / "config.xml")
    groups = config.find(".//Labels")
    assert [(one[0].get("value"), "".join(x.get("hotkey")[0] for x in one)) for one in groups] == [
        ("Person", "1zxcv"),
        ("Movie", "2tyio"),
        ("Feature", "3qwer"),
        ("Opinion", "4asdf"),
    ]
    assert (folder / "guideline.txt").read_text() == load_pack("movie", fitted=False).guideline


def test_an_unlabelled_corpus_gets_the_generic_packs_labels(tmp_path):
    (tmp_path / "raw.csv").write_text('text\nFine.\n" "\nDull.\nFine.\n')
    status = open_round(tmp_path / "raw.csv", tmp_path / "round1", ["ann01"], offline=True)
    assert status.reviews == 2 and "only 2 distinct" in status.notes[0]
    assert 'value="Feature"' in (tmp_path / "round1/import/config.xml").read_text()


def test_names_labels_and_guidelines_stay_text(tmp_path):
    label = 'A"<b>&'
    write_reviews([Review(id="r", text="Fine.", spans=[Span(0, 4, label)])], tmp_path / "c.jsonl")
    folder = tmp_path / "round1"
    open_round(tmp_path / "c.jsonl", folder, ["../ann01", "..\\ann01"], offline=True)
    (folder / "guideline.txt").write_text("Mark <script>x</script> too.")
    open_round(tmp_path / "c.jsonl", folder, ["../ann01", "..\\ann01"], offline=True)
    assert len(list(folder.glob("import/*ann01*.json"))) == 2
    config = ElementTree.parse(folder / "import/config.xml")
    assert [one.get("value") for one in config.iter("Label")] == [label]
    assert "Mark &lt;script&gt;" in (folder / "import/instructions.html").read_text()


def test_a_later_round_leaves_out_earlier_reviews(silver, folder, tmp_path):
    def size(name, **options):
        return open_round(silver, tmp_path / name, TEAM, offline=True, **options).reviews

    assert size("elsewhere/round2", exclude=[folder]) == size("round2") == 34
    with pytest.raises(GoldspanError, match="earlier rounds"):
        size("round3")
    assert size("round3", reuse=True) == 40


def test_open_repeats_but_never_replaces(silver, folder, tmp_path):
    plan = (folder / "round.json").read_text()
    open_round(silver, folder, TEAM, size=6, overlap=2, blind=0, offline=True)
    with pytest.raises(GoldspanError, match="opened with --size 6, another team"):
        open_round(silver, folder, TEAM[:2], size=7, overlap=2, blind=0, offline=True)
    with pytest.raises(GoldspanError, match="holds other data"):
        open_round(silver, tmp_path, TEAM, offline=True, reuse=True)
    assert (folder / "round.json").read_text() == plan


def test_without_a_server_open_says_so_and_leaves_nothing(cli, silver, tmp_path):
    result = cli("round", "open", silver, tmp_path / "r", "--annotators", "a,b", code=1)
    assert "goldspan studio start" in result.stderr and not (tmp_path / "r").exists()


def test_status_counts_answers_skips_and_time(cli, folder, answer):
    answer("ann01")
    answer("ann02", 1, was_cancelled=True)
    status = json.loads(cli("round", "status", folder, "--json").stdout)
    rows = [[one[key] for key in ("answered", "skipped", "left")] for one in status["people"]]
    assert rows == [[4, 0, 0], [0, 1, 3], [0, 0, 4]]
    assert "2m00s" in cli("round", "status", folder).stdout
    answers = load_answers(folder)
    assert answers.notes == {"skipped": 1, "tasks without an answer": 7}
    vote = answers.votes[0]
    assert vote.user == answers.prelabels[vote.id].user is not None
    assert vote.links == answers.prelabels[vote.id].links


def test_no_pull_discards_or_doubles_an_answer(folder, answer):
    answer("ann01")
    assert (pull_round(folder).new, pull_round(folder).new) == (4, 0)
    answer("ann01", 1, minute=5, was_cancelled=True)
    assert pull_round(folder).answers == 4
    answer("ann01", 1, minute=9, result=[])
    assert pull_round(folder).new == 1
    assert sorted(len(vote.spans) for vote in load_answers(folder).votes) == [0, 3, 3, 3]


def test_an_edit_stays_flagged_after_the_author_saves_again(folder, answer):
    answer("ann01", 1, id=1, updated_by=2)
    pull_round(folder)
    answer("ann01", 1, id=1, updated_by=1, updated_at="2026-06-01T00:00:00Z")
    pull_round(folder)
    assert load_answers(folder).edited == {(keys_of(folder, "ann01")[0], "ann01")}


def test_work_in_a_colleagues_project_counts_for_its_author(folder, answer):
    answer("ann01", 1, by={"email": "Ann02@example.org"})
    assert [one.answered for one in pull_round(folder).people] == [0, 1, 0]


def test_a_visitors_answer_never_outranks_the_owners(folder, answer):
    answer("ann01", by={"email": "private@example.org"})
    pull_round(folder)
    answer("ann01", 1, by={"email": "lead@example.org"}, minute=9, result=[])
    pull_round(folder)
    assert [len(vote.spans) for vote in load_answers(folder).votes] == [3] * 4


def test_a_bad_answer_is_pulled_and_then_named(folder, answer, make):
    answer("ann01", 1, result=[make.span(0, 4, "Genre")])
    assert pull_round(folder).new == 1
    with pytest.raises(GoldspanError, match=r"ann01's answer to review r\d+: the label 'Genre'"):
        load_answers(folder)


def test_an_answer_to_a_changed_text_is_not_counted(folder, answer):
    path = answer("ann01", 2)
    path.write_text(path.read_text().replace("Seen", "Watched", 1))
    status = pull_round(folder)
    assert status.answers == 1 and "changed on the server: 1" in status.notes[0]


def test_another_rounds_export_is_refused(cli, folder, make):
    path = make.file("other.json", [make.task([make.annotation([])], goldspan_round="other")])
    assert "none of its tasks" in cli("round", "pull", folder, path, code=1).stderr


def test_a_round_without_answers_asks_for_a_pull(folder):
    with pytest.raises(GoldspanError, match="round pull"):
        load_answers(folder)


def test_a_newer_format_is_refused(cli, folder):
    (folder / "round.json").write_text('{"v": 3}')
    assert "Upgrade goldspan" in cli("round", "status", folder, code=1).stderr


def test_replace_hands_over_what_is_unanswered(cli, folder, answer):
    assigned = keys_of(folder, "ann01")
    answer("ann01", 1)
    for _ in range(2):
        cli("round", "replace", folder, "ann01", "ann04")
    assert keys_of(folder, "ann04") == assigned[1:]
    people = pull_round(folder).people
    assert [(one.answered, one.left) for one in people] == [(1, 0), (0, 4), (0, 4), (0, 3)]
    assert "twice" in cli("round", "replace", folder, "ann02", "ann03", code=1).stderr


def test_a_newcomer_gets_the_skipped_reviews_first(cli, folder, answer):
    answer("ann01", 2, was_cancelled=True)
    for _ in range(2):
        cli("round", "add", folder, "ann04", "--size", 2)
    assert keys_of(folder, "ann04") == keys_of(folder, "ann01")[:2]
    assert len(pull_round(folder).people) == 4


def test_the_supervisor_gets_each_dispute_once_and_has_the_last_word(cli, folder, answer, make):
    answer("ann01", 1, result=[])
    answer("ann02")
    answer("ann03")
    disputed = keys_of(folder, "ann01")[0]
    sent = [json.loads(cli("round", "adjudicate", folder, "--json").stdout)["new"] for _ in "12"]
    assert sent == [1, 0]
    cli("round", "adjudicate", folder, "--supervisor", "lead@example.org")
    (task,) = tasks_of(folder, "lead@example.org.disputes")
    assert unmasked(task["data"])["goldspan_id"] == disputed
    assert "The [plot] is dull, but Lupino…  Feature: 1 of 2" in task["data"]["dispute"]
    answer("lead@example.org.disputes", result=[make.span(0, 4, "Opinion")])
    answer("ann01", 1, minute=30)
    pull_round(folder)
    answers = load_answers(folder)
    assert {vote.annotator for vote in answers.votes} == set(TEAM)
    (gold,) = (review for review in curate_answers(answers).gold if review.id == disputed)
    assert [(span.start, span.end, span.label) for span in gold.spans] == [(0, 4, "Opinion")]


def test_offline_rounds_need_no_studio_extra(silver, folder, answer):
    answer("ann01")
    script = f"""
import sys
sys.modules.update(label_studio_sdk=None, httpx=None, psutil=None)
from goldspan.workflows import answers
from goldspan.workflows.annotation import rounds
rounds.open_round({str(silver)!r}, {str(folder) + "b"!r}, ["ann01"], offline=True)
rounds.pull_round({str(folder)!r})
print(len(answers.load_answers({str(folder)!r}).votes))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "4\n"


def test_a_copy_in_other_case_or_spacing_is_not_drawn_again(tmp_path):
    (tmp_path / "old.txt").write_text("The plot is dull.\n")
    (tmp_path / "new.txt").write_text("the plot is  dull .\nFine acting.\nFINE ACTING.\n")
    folder, old = tmp_path / "round", [tmp_path / "old.txt"]
    open_round(tmp_path / "new.txt", folder, ["ann01"], exclude=old, offline=True)
    assert [review.text for review in Round(folder).sample.values()] == ["Fine acting."]
