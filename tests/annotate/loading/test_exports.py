import gzip
import json
import zipfile
from collections import Counter

import msgspec
import pytest

from goldspan.annotate.label_studio.results import to_result
from goldspan.corpora import InputError, Link, ReadOptions, Review, Span
from goldspan.corpora.readers.label_studio.results import from_result
from goldspan.corpora.readers.label_studio.tasks import ResultItem
from goldspan.workflows.answers import load_answers


def places(review):
    return [(review.text[span.start : span.end], span.label) for span in review.spans]


def test_skips_drafts_and_untouched_tasks_are_counted_but_do_not_vote(make):
    plot = [make.span(4, 8)]
    tasks = [
        make.task([make.annotation(plot, by=1), make.annotation(plot, by=2, was_cancelled=True)]),
        make.task([], "Only a draft.") | {"drafts": [{"result": plot}]},
        make.task([], "Untouched."),
    ]
    answers = load_answers(make.file("export.json", tasks))
    assert [vote.annotator for vote in answers.votes] == ["user1"]
    assert answers.notes == {"skipped": 1, "drafts": 1, "tasks without an answer": 2}


def test_an_empty_result_is_a_vote_for_nothing(make):
    (vote,) = load_answers(make.file("export.json", [make.task([make.annotation([])])])).votes
    assert vote.spans == []


def test_the_latest_of_two_answers_counts_whatever_their_order(make):
    late, early = make.annotation([make.span(12, 16)], minute=9), make.annotation([])
    skip = make.annotation([], minute=30, was_cancelled=True)
    answers = load_answers(make.file("export.json", [make.task([late, early, skip])]))
    assert [places(vote) for vote in answers.votes] == [[("dull", "Feature")]]
    assert answers.notes["superseded answers"] == 1


@pytest.mark.parametrize(
    ("author", "name"), [(4, "user4"), ({"id": 4, "email": "ann@example.org"}, "ann@example.org")]
)
def test_an_edit_by_someone_else_is_flagged(make, author, name):
    own = make.task([make.annotation([], by=author, updated_by=4)], "Own.", review_id="a")
    edited = make.task([make.annotation([], by=author, updated_by=5)], "Edited.", review_id="b")
    assert load_answers(make.file("export.json", [own, edited])).edited == {("b", name)}


@pytest.mark.parametrize("account", [1, {"id": 1, "email": "shared@example.org"}])
@pytest.mark.parametrize("layout", ["{}.json", "{}/export.json"])
def test_one_export_per_person_joins_on_the_text(make, account, layout):
    def export(name, texts):
        tasks = [make.task([make.annotation([], by=account)], text) for text in texts]
        return make.file(layout.format(name), tasks)

    votes = load_answers([export("ann01", ["One.", "Two."]), export("ann02", ["Two."])]).votes
    assert [(vote.annotator, vote.text) for vote in votes] == [
        ("ann01", "One."),
        ("ann01", "Two."),
        ("ann02", "Two."),
    ]
    assert votes[0].id != votes[1].id == votes[2].id


def test_a_stray_account_does_not_merge_the_people_who_share_a_number(make):
    first = make.file("a.json", [make.task([make.annotation([]), make.annotation([], by=2)])])
    second = make.file("b.json", [make.task([make.annotation([])])])
    assert {vote.annotator for vote in load_answers([first, second]).votes} == {
        "a/user1",
        "user2",
        "b",
    }


def test_two_exports_of_one_project_are_one_person(make):
    task = make.task([make.annotation([])])
    monday = make.file("monday.json", [task])
    task["annotations"][0] |= {"result": [make.span(4, 8)], "updated_at": "2026-05-02T10:00:00Z"}
    answers = load_answers([make.file("tuesday.json", [task]), monday])
    assert [places(vote) for vote in answers.votes] == [[("plot", "Feature")]]


def test_a_repeated_text_is_two_reviews_for_one_person_and_one_review_for_two(make):
    def reviews(*people):
        tasks = [make.task([make.annotation([], by=person)], "Great!") for person in people]
        return len({vote.id for vote in load_answers(make.file("export.json", tasks)).votes})

    assert (reviews(1, 1), reviews(1, 2)) == (2, 1)


def test_our_key_keeps_equal_texts_apart_and_a_clash_never_merges_texts(make):
    keys = [("a", "Great!"), ("b", "Great!"), ("a", "Awful!")]
    tasks = [make.task([make.annotation([])], text, goldspan_id=key) for key, text in keys]
    votes = load_answers(make.file("export.json", tasks)).votes
    assert [vote.id for vote in votes] == ["a", "b", "a~2"]


def test_json_min_gives_a_vote_for_each_row_with_an_annotation(make):
    row = {"body": "The plot is dull.", "source": "web", "id": 7, "sentiment": "negative"}
    plot = {"start": 4, "end": 8, "text": "plot", "labels": ["ASPECT"]}
    rows = [
        {**row, "body": "Untouched.", "id": 6, "annotator": "", "annotation_id": None},
        {**row, "ner": [plot], "annotator": 1, "annotation_id": 1},
        {**row, "annotator": 2, "annotation_id": 2},
    ]
    answers = load_answers(make.file("min.json", rows))
    assert [places(vote) for vote in answers.votes] == [[("plot", "ASPECT")], []]
    assert answers.notes == {"tasks without an answer": 1}


def test_the_annotated_field_is_the_one_that_the_spans_quote(make):
    task = make.task([make.annotation([make.span(0, 4, text="Dull")])], clean="Dull plot.")
    assert load_answers(make.file("export.json", [task])).votes[0].text == "Dull plot."


def test_an_unclear_text_field_names_the_option_that_settles_it(make):
    task = {"data": {"a": "One.", "b": "Two."}, "annotations": [make.annotation([])]}
    path = make.file("export.json", [task])
    with pytest.raises(InputError, match=r"a, b.*--text-column"):
        load_answers(path)
    assert load_answers(path, ReadOptions(text_column="B")).votes[0].text == "Two."


@pytest.mark.parametrize("tags", [("text", "title"), ("t1", "t2")])
@pytest.mark.parametrize("flat", [False, True])
def test_spans_stay_on_the_text_of_their_tag(make, tags, flat):
    spans = [make.span(4, 8, text="plot"), make.span(0, 4, "Movie", text="Heat")]
    result = [span | {"to_name": tag} for span, tag in zip(spans, tags, strict=True)]
    task = make.task([make.annotation(result)], title="Heat is it")
    task["predictions"] = [{"result": result}]
    if flat:
        task = task["data"] | {"annotator": 1, "a": [spans[0]["value"]], "b": [spans[1]["value"]]}
    path = make.file("export.json", [task])
    answers = load_answers(path)
    for review in (*answers.votes, *answers.prelabels.values()):
        assert places(review) == [("plot", "Feature")]
    assert answers.notes == {"spans on a field other than `text`": 1}
    (vote,) = load_answers(path, ReadOptions(text_column="title")).votes
    assert places(vote) == [("Heat", "Movie")]


def test_two_tags_whose_spans_quote_nothing_go_by_name_or_are_refused(make):
    def export(*tags):
        result = [make.span(0, 3 + n) | {"to_name": tag} for n, tag in enumerate(tags)]
        return make.file("export.json", [make.task([make.annotation(result)], title="Heat")])

    assert places(load_answers(export("text", "title")).votes[0]) == [("The", "Feature")]
    with pytest.raises(InputError, match="tags t1, t2"):
        load_answers(export("t1", "t2"))


@pytest.mark.parametrize("result", [{}, [{"value": {"start": 0, "end": 3, "labels": "X"}}]])
def test_a_malformed_prediction_is_counted_and_the_answers_stay(make, result):
    task = make.task([make.annotation([make.span(4, 8)])]) | {"predictions": [{"result": result}]}
    answers = load_answers(make.file("export.json", [task]))
    assert (len(answers.votes), answers.prelabels) == (1, {})
    assert answers.notes == {"pre-labels that are malformed or do not fit their text": 1}


def test_offsets_are_code_points_and_edges_are_trimmed(make):
    result = [make.span(0, 9, text="😀 One\\n\\nTw"), make.span(10, 16), make.span(11, 13, "X")]
    task = make.task([make.annotation(result)], "😀 One\r\nTwo plot <br />")
    answers = load_answers(make.file("export.json", [task]))
    assert places(answers.votes[0]) == [
        ("😀 One\r\nTw", "Feature"),
        ("pl", "X"),
        ("plot", "Feature"),
    ]
    assert answers.notes == {"spans trimmed of white space": 1}


def test_half_an_emoji_in_the_quoted_words_spoils_nothing(make):
    text = "😀 plot \\ud83d"
    task = make.task([make.annotation([make.span(2, 6, text="\ude00 plo")])], text)
    (path := make.file("export.json", [])).write_text(json.dumps([task]))
    (vote,) = load_answers(path).votes
    assert (vote.text, places(vote)) == (text, [("plot", "Feature")])


@pytest.mark.parametrize(("start", "end"), [(4, 99), (8, 4), (-1, 3)])
def test_a_span_outside_its_text_names_the_task(make, start, end):
    task = make.task([make.annotation([make.span(start, end)])])
    with pytest.raises(InputError, match=f"export.json: task {task['id']}: the span {start}-{end}"):
        load_answers(make.file("export.json", [task]))


def test_spans_on_html_are_refused_and_not_taken_for_empty_answers(make):
    region = make.span("/p[1]", "/p[1]") | {"type": "hypertextlabels"}
    with pytest.raises(InputError, match="hypertextlabels"):
        load_answers(make.file("export.json", [make.task([make.annotation([region])])]))


def test_a_cut_off_export_gives_file_and_line(make):
    path = make.file("export.json", [make.task([make.annotation([])])])
    path.write_text("\n".join(path.read_text().split("\n")[:11]))
    with pytest.raises(InputError, match=r"export.json, line 11: the export is cut off"):
        load_answers(path)


def test_bom_gzip_zip_and_folder_give_the_same_votes(make, tmp_path):
    plain = make.file("plain/export.json", [make.task([make.annotation([make.span(4, 8)])])])
    (tmp_path / "bom.txt").write_bytes(b"\xef\xbb\xbf" + plain.read_bytes())
    (tmp_path / "export.json.gz").write_bytes(gzip.compress(plain.read_bytes()))
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.write(plain, "export.json")
    for name in ("bom.txt", "export.json.gz", "export.zip", "plain"):
        assert load_answers(tmp_path / name).votes == load_answers(plain).votes


@pytest.mark.parametrize("zipped", [False, True])
def test_one_corpus_per_person(tmp_path, zipped):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, key in (("ann01", "1"), ("ann02", "17")):
            path = tmp_path / "team" / f"{name}.jsonl"
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps({"id": key, "text": "Fine.", "spans": []}))
            archive.write(path, path.name)
    votes = load_answers(tmp_path / ("all.zip" if zipped else "team")).votes
    assert [(vote.id, vote.annotator) for vote in votes] == [("1", "ann01"), ("1", "ann02")]


def reviews_of(make, *files):
    """Each file is an annotator with ids and texts. Return who answered each review."""
    paths = [
        make.file(
            f"{number}.json",
            [
                {"id": key, "text": text, "annotator": name, "spans": []}
                for key, text in rows.items()
            ],
        )
        for number, (name, rows) in enumerate(files)
    ]
    people = {}
    for vote in load_answers(paths).votes:
        people[vote.id] = people.get(vote.id, "") + vote.annotator
    return people


def test_personal_corpora_with_ids_of_their_own_join_on_the_text(make):
    first = {"1": "One.", "2": "Two.", "3": "Three."}
    second = {"1": "Three.", "2": "Two.", "3": "One."}
    assert reviews_of(make, ("a", first), ("b", second)) == dict.fromkeys("123", "ab")


def test_shared_ids_and_one_persons_batches_keep_equal_texts_apart(make):
    shared = {"1": "One.", "2": "Two."}
    files = ("a", shared | {"3": "Great!"}), ("b", shared | {"4": "Great!"})
    assert reviews_of(make, *files) == {"1": "ab", "2": "ab", "3": "a", "4": "b"}
    batches = ("a", {"1": "Great!"}), ("a", {"2": "Great!"})
    assert reviews_of(make, *batches) == {"1": "a", "2": "a"}


def test_a_corpus_with_annotators_in_a_json_array(make):
    rows = [{"id": "r", "text": "Fine.", "annotator": name, "spans": []} for name in "ab"]
    answers = load_answers(make.file("all.json", [*rows, {"id": "s", "text": "Unlabelled."}]))
    assert [(vote.id, vote.annotator) for vote in answers.votes] == [("r", "a"), ("r", "b")]
    assert answers.notes == {"records without spans": 1}


def read(result, text="The plot is dull, awful."):
    notes = Counter()
    return *from_result(msgspec.convert(result, list[ResultItem]), text, notes), notes


def test_spans_polarity_and_links_survive_the_trip():
    spans = [Span(4, 8, "Feature", "conflict"), Span(12, 16, "Opinion"), Span(18, 23, "Opinion")]
    links = [Link(0, 1, "negative"), Link(None, 2, "positive")]
    review = Review(id="r", text="The plot is dull, awful.", spans=spans, links=links)
    assert read(to_result(review)) == (spans, links, {})


@pytest.mark.parametrize(
    ("changes", "feature", "link"),
    [
        ({"s0": "positive"}, "positive", "positive"),
        ({"s1": "positive"}, "positive", "positive"),
        ({"s0": "conflict"}, "conflict", "negative"),
        ({"s0": "neutral", "s1": "positive"}, "neutral", "positive"),
    ],
)
def test_in_version_1_the_end_of_a_link_that_was_corrected_wins(make, changes, feature, link):
    result = [{"type": "relation", "from_id": "s1-negative", "to_id": "s0-negative"}]
    for name, start, label in (("s0", 4, "Feature"), ("s1", 12, "Opinion")):
        value = {"start": start, "choices": [changes.get(name, "negative")]}
        result.append(make.span(start, start + 4, label, f"{name}-negative"))
        result.append({"id": f"{name}-negative", "type": "choices", "value": value})
    spans, links, _ = read(result)
    assert (spans[0].polarity, links) == (feature, [Link(0, 1, link)])


@pytest.mark.parametrize(
    ("labels", "feature", "link"),
    [
        (("Feature (positive)", "Opinion"), "positive", "positive"),
        (("Feature (negative)", "Opinion (positive)"), "negative", "positive"),
        (("Feature", "Opinion (positive)"), None, "positive"),
        (("Feature (conflict)", "Opinion"), "conflict", None),
    ],
)
def test_each_span_keeps_the_sign_that_the_page_showed(labels, feature, link):
    spans = [Span(4, 8, "Feature", "negative"), Span(12, 16, "Opinion")]
    links = [Link(0, 1, "negative")]
    result = to_result(Review(id="r", text="The plot is dull, awful.", spans=spans, links=links))
    for item, label in zip(result, labels, strict=False):
        item["value"]["labels"] = [label]
    spans, links, _ = read(result)
    assert (spans[0], links) == (Span(4, 8, "Feature", feature), [Link(0, 1, link)])


def test_a_label_of_another_config_is_not_split(make):
    assert read([make.span(4, 8, "Plot (negative)")])[0] == [Span(4, 8, "Plot (negative)")]


@pytest.mark.parametrize("tones", [("positive", "negative"), ("negative", "negative")])
def test_an_opinion_with_two_targets_survives_the_trip(tones):
    text = "Great plot, not acting"
    spans = [Span(0, 5, "Opinion"), Span(6, 10, "Feature", "positive")]
    spans.append(Span(16, 22, "Feature", "negative"))
    links = [Link(1, 0, tones[0]), Link(2, 0, tones[1])]
    review = Review(id="r", text=text, spans=spans, links=links)
    assert read(to_result(review), text) == (spans, links, {})


def test_a_hand_drawn_relation_has_no_labels_and_either_direction(make):
    choice = {"id": "x12", "type": "choices", "value": {"start": 12, "choices": ["Negative"]}}
    arrows = [("x4", "x12"), ("x4", "x0"), ("x12", "gone")]
    relations = [{"type": "relation", "from_id": one, "to_id": two} for one, two in arrows]
    regions = [make.span(12, 16, "Opinion"), make.span(4, 8), make.span(0, 3, "Person")]
    spans, links, notes = read([*regions, choice, *relations])
    assert [span.polarity for span in spans] == [None, "negative", None]
    assert links == [Link(1, 2, "negative")]
    assert notes == {"relations that join no Opinion to a target": 2}


@pytest.mark.parametrize("kind", ["plain", "expanded"])
def test_the_real_export_of_edge_cases(data, kind):
    answers = load_answers(data / "label-studio" / f"edge-cases-{kind}.json")
    names = sorted({vote.annotator for vote in answers.votes})
    votes = {(vote.id, names.index(vote.annotator) + 1): vote for vote in answers.votes}
    assert (len(names), len(votes)) == (3, 28)
    assert ("url", 2) not in votes and ("lf", 3) not in votes
    assert votes["leadnl", 2].spans == []
    assert ("Nolan", "Person") in places(votes["emoji", 1])
    assert ("Nolan", "Person") in places(votes["spaces", 2])
    assert ("Scott", "Person") in places(votes["twice", 1])
    assert votes["plain", 1].links != votes["plain", 2].links
    assert ("combining", names[1]) in answers.edited
    assert "spans whose quoted words differ from their offsets" not in answers.notes
    assert places(answers.prelabels["plain"]) == [("acting", "Feature"), ("great", "Opinion")]


@pytest.mark.parametrize(
    ("name", "people", "reviews"),
    [
        ("legalner", 4, 25),
        ("german_quotes_v1.json", 2, 2),
        ("bionet_full.json", 1, 2),
        ("bionet_json_min.json", 1, 2),
    ],
)
def test_other_peoples_exports(data, name, people, reviews):
    votes = load_answers(data / "label-studio" / name).votes
    assert len({vote.annotator for vote in votes}) == people
    assert list(Counter(vote.id for vote in votes).values()) == [people] * reviews
