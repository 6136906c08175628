"""Runs rounds of human annotation. Every function here may be repeated after a failure."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from goldspan.annotate.curation.adjudication import queue_disputes
from goldspan.annotate.join import join_sources
from goldspan.annotate.label_studio.client import Client, Credentials, ServerError, retry
from goldspan.annotate.rounds import team
from goldspan.annotate.rounds.active_learning import RANDOM_SHARE
from goldspan.annotate.rounds.attribution import attribute_answers, read_round
from goldspan.annotate.rounds.progress import RoundStatus, measure_progress
from goldspan.annotate.rounds.pull import pull_files, pull_server
from goldspan.annotate.rounds.push import push, write_import_files
from goldspan.annotate.rounds.store import (
    EXPORTS,
    PLAN,
    ROUND_VERSION,
    Round,
    RoundSettings,
    is_round,
)
from goldspan.annotate.selection_source import DISPUTED, UNCERTAIN
from goldspan.corpora import GoldspanError, Inputs, ReadOptions, read_reviews
from goldspan.corpora.files.atomic import together
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.files.outputs import check_writable
from goldspan.corpora.files.sources import input_paths
from goldspan.corpora.notes import keep, keeping
from goldspan.corpora.one_answer import first_answers
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.schema import SchemaLike, load_schema
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.sources import Model, open_model

from .round_opening import (
    check_repeat,
    corpus_digest,
    create_round,
    disputed_sample,
    earlier_texts,
    fresh_reviews,
    in_schema,
    is_merged,
    random_sample,
)
from .studio import connect


def open_round(
    inputs: Inputs,
    folder: str | Path,
    annotators: str | Path | Iterable[str],
    *,
    size: int = 300,
    overlap: int | None = None,
    blind: float = 0.1,
    seed: int = 0,
    model: "Model | None" = None,
    random: float | None = None,
    schema: SchemaLike | None = None,
    rules: str | Path | None = None,
    links: bool = True,
    exclude: Iterable[str | Path] = (),
    reuse: bool = False,
    offline: bool = False,
    options: ReadOptions = DEFAULT_OPTIONS,
    credentials: Credentials | None = None,
) -> RoundStatus:
    """Draw a sample, assign it, and make a Label Studio project for each annotator.

    The result's `people` have their links. Calling it again carries on with the same round.

    Args:
        inputs: The corpus to draw from. Its spans are the pre-labels. Of a corpus that `merge`
            wrote, the reviews on which the sources differ most are taken.
        folder: The round's folder, which keeps the plan and the answers.
        annotators: Names or e-mail addresses: a list, a string with commas, or a file with one a
            line.
        size: How many reviews to draw.
        overlap: How many annotators answer each review: by default 3, or all of a smaller team.
        blind: The share of tasks that are not pre-filled.
        seed: The seed of the sample and the assignment.
        model: A tagger, or its folder. It pre-fills the reviews, and chooses them by active
            learning.
        random: With `model` or a merged corpus, the share still drawn at random: 0.2 by default.
        schema: The labels, categories and guideline to show, as `load_schema` takes them. By
            default they are those that `model` was trained with.
        rules: The pack whose guideline and labels are shown. By default they are those of the round
            before, or else of a built-in pack.
        links: Whether annotators link Opinions to their targets. Only confident links are
            pre-filled.
        exclude: Rounds or corpora whose reviews are left out.
        reuse: Whether to allow the reviews of the rounds beside `folder`.
        offline: Whether to write import files in place of using a server.
        options: How to read the inputs, such as which column holds the text.
        credentials: The server to use. By default it is the one in LABEL_STUDIO_URL and
            LABEL_STUDIO_API_KEY, or else the one that `start_studio` started.
    """
    if random is not None and not 0 <= random <= 1:
        raise GoldspanError("--random is a share from 0 to 1.")
    folder, names = local_path(folder), team.read_team(annotators)
    overlap, exclude = settle_overlap(folder, names, overlap), list(exclude)
    if size < 1 or not 0 <= blind <= 1:
        raise GoldspanError("--size must be 1 or more, and --blind from 0 to 1.")
    check_writable(folder / PLAN if is_round(folder) else folder)
    chosen = None if schema is None else load_schema(schema)
    with nullcontext() if offline else connect(credentials) as client:
        corpus = list(first_answers(read_reviews(inputs, options, keep_spans=model is None)))
        settings = RoundSettings(corpus_digest(corpus), names, size, overlap, blind, seed)
        settings.schema, settings.links = chosen, links
        if model is not None or is_merged(corpus):
            settings.draw = DISPUTED if model is None else UNCERTAIN
            settings.random = RANDOM_SHARE if random is None else random
        elif random is not None:
            raise GoldspanError("--random needs --model, or a corpus that `goldspan merge` wrote.")

        def create() -> None:
            used = earlier_texts(folder, exclude, siblings=not reuse)
            pool = fresh_reviews(corpus, used, size)
            if model is None:
                draw = disputed_sample if settings.draw == DISPUTED else random_sample
                sample = in_schema(draw(pool, settings), chosen)
                create_round(folder, sample, corpus, settings, rules, exclude=exclude)
                return
            from .active_learning import model_sample

            source = open_model(model)
            sample = in_schema(model_sample(source, pool, settings, reuse=reuse), chosen, source)
            create_round(folder, sample, sample, settings, rules, exclude=exclude, source=source)

        return open_or_resume(folder, settings, client, create)


def settle_overlap(folder: Path, names: list[str], overlap: int | None) -> int:
    """Return the overlap that was asked for, or its default, if the team is large enough."""
    if overlap is None:
        overlap = Round(folder).plan.settings.overlap if is_round(folder) else min(3, len(names))
    if overlap < 1:
        raise GoldspanError("--overlap must be 1 or more.")
    if overlap > len(names):
        raise GoldspanError(
            f"--overlap {overlap} needs {overlap} annotators, and the team has {len(names)}."
        )
    return overlap


def open_or_resume(
    folder: Path,
    settings: RoundSettings,
    client: Client | None,
    create: Callable[[], None],
) -> RoundStatus:
    """Call `create` unless the round exists. No client is offline."""
    with keeping() as kept:
        if is_round(folder):
            check_repeat(Round(folder), settings)
            keep(f"{folder} is open already; only what was missing is added.")
        else:
            if client:
                retry(client.emails)  # A wrong address or token must leave no round behind.
            create()
    with Round.locked(folder) as round_:
        round_.plan.offline = client is None
        return _deliver(round_, client, kept.lines)


def pull_round(
    folder: str | Path, exports: Inputs = (), *, credentials: Credentials | None = None
) -> RoundStatus:
    """Add new answers to a round. The result's `new` counts them.

    Args:
        folder: The round's folder.
        exports: Export files or folders. By default, answers come from the server and from the
            round's `exports/`.
        credentials: The server to use, as in `open_round`.
    """
    with Round.locked(folder) as round_:
        before = attribute_answers(round_).answers
        paths = input_paths(exports)
        with nullcontext() if paths else _connect(round_, credentials) as client:
            notes = _pull(round_, client, paths)
        status = measure_progress(round_)
        status.notes += notes
        status.new = sum(
            key not in before[role] or before[role][key].result != answer.result
            for role, answers in attribute_answers(round_).answers.items()
            for key, answer in answers.items()
        )
        return status


def round_status(folder: str | Path, *, credentials: Credentials | None = None) -> RoundStatus:
    """Pull, and return each person's progress. If the server is down, use the last pull.

    Args:
        folder: The round's folder.
        credentials: The server to use, as in `open_round`.
    """
    try:
        return pull_round(folder, credentials=credentials)
    except ServerError as error:
        status = measure_progress(Round(folder))
        status.notes.append(f"These figures are from the last pull. {error}")
        return status


def add_annotator(
    folder: str | Path,
    name: str,
    *,
    size: int | None = None,
    credentials: Credentials | None = None,
) -> RoundStatus:
    """Add an annotator to a round, on the reviews that can expect the fewest answers.

    Args:
        folder: The round's folder.
        name: The newcomer's name or e-mail address.
        size: How many reviews they get. By default it is as many as the others.
        credentials: The server to use, as in `open_round`.
    """
    with Round.locked(folder) as round_, _connect(round_, credentials) as client:
        notes = _pull(round_, client)
        team.add_annotator(round_, team.clean_name(name), size)
        return _deliver(round_, client, notes)


def replace_annotator(
    folder: str | Path, leaver: str, name: str, *, credentials: Credentials | None = None
) -> RoundStatus:
    """Hand an annotator's unanswered reviews to a newcomer. The answers given so far stay.

    Args:
        folder: The round's folder.
        leaver: The annotator who leaves.
        name: The newcomer's name or e-mail address.
        credentials: The server to use, as in `open_round`.
    """
    with Round.locked(folder) as round_, _connect(round_, credentials) as client:
        notes = _pull(round_, client)
        team.replace_annotator(round_, team.clean_name(leaver), team.clean_name(name))
        return _deliver(round_, client, notes)


def adjudicate_round(
    folder: str | Path, supervisor: str | None = None, *, credentials: Credentials | None = None
) -> RoundStatus:
    """Pull, merge, and send the doubtful reviews that were not sent before to the supervisor.

    Args:
        folder: The round's folder.
        supervisor: The supervisor's name or e-mail address. A new name takes over what is not yet
            settled.
        credentials: The server to use, as in `open_round`.
    """
    from goldspan.annotate.curation.merge import curate_answers

    with Round.locked(folder) as round_, _connect(round_, credentials) as client:
        notes = _pull(round_, client)
        answers = join_sources([read_round(round_)])
        if not answers.votes:
            raise GoldspanError(f"{folder} has no answers yet, so there is nothing to settle.")
        doubtful = curate_answers(answers).doubtful
        name = supervisor and team.clean_name(supervisor)
        new = queue_disputes(round_, name, doubtful, answers.votes)
        attribution = attribute_answers(round_)
        due = {
            key
            for one in round_.plan.assignments
            if not one.supervisor
            for key in attribution.due(one)
        }
        if early := sum(review.id in due for review in doubtful):
            notes.append(f"Doubtful reviews that annotators have still to answer: {early:,}.")
        status = _deliver(round_, client, notes)
        status.new = new
        return status


def _connect(
    round_: Round, credentials: Credentials | None
) -> AbstractContextManager[Client | None]:
    return nullcontext() if round_.plan.offline else connect(credentials)


def _pull(round_: Round, client: Client | None, paths: Iterable[str] = ()) -> list[str]:
    notes: Counter[str] = Counter()
    inbox = round_.folder / EXPORTS
    if not paths and inbox.is_dir() and any(inbox.glob("[!.]*")):
        paths = [str(inbox)]
    if paths:
        pull_files(round_, paths, notes)
    elif not client and not round_.log:
        return [f"This round is offline. Put the annotators' exports in {inbox}."]
    if client:
        with progress_bar("Pulling", len(round_.plan.assignments)) as advance:
            pull_server(round_, client, notes, advance)
    return [f"{what}: {count:,}" for what, count in notes.items()]


def _deliver(round_: Round, client: Client | None, notes: list[str]) -> RoundStatus:
    round_.plan.v = ROUND_VERSION  # From now on it may hold tasks in today's form.
    with together():
        round_.save()
        if not client:
            write_import_files(round_)
    if client:
        with progress_bar("Sending", len(round_.plan.assignments)) as advance:
            push(round_, client, advance)
    status = measure_progress(round_)
    status.notes += notes
    return status
