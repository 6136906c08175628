"""The options that choose a language model, and what --dry-run prints."""

import json
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from goldspan.corpora import ReadOptions, read_reviews
from goldspan.reports.terminal import printable

from .options import Command, set_option, together
from .output import note, print_json

if TYPE_CHECKING:
    from goldspan.train.llm.source import LanguageModel

_OPTIONS = [
    click.option("--llm", metavar="MODEL", help="Ask this language model, by the server's name."),
    click.option(
        "--llm-url",
        metavar="URL",
        help="Its OpenAI-compatible server, such as http://localhost:11434/v1.  "
        "[default: $GOLDSPAN_LLM_URL or $OPENAI_BASE_URL]",
    ),
    click.option(
        "--examples",
        metavar="CORPUS",
        type=click.Path(),
        help="Labelled reviews, of which about ten are sent with each request.",
    ),
    click.option(
        "--max-requests",
        type=click.IntRange(min=0),
        metavar="N",
        help="Send no more than this, with all retries.  [default: 1200]",
    ),
    click.option(
        "--llm-concurrency",
        "concurrency",
        type=click.IntRange(1, 100),
        metavar="N",
        help="Requests to run side by side.  [default: 4]",
    ),
    set_option("A parameter of each request, such as reasoning_effort=low."),
    click.option("--dry-run", is_flag=True, help="Show the estimate and a prompt. Send nothing."),
]


def llm_options(command: Command) -> Command:
    """Add --llm and its companions, passed on as `llm` and `dry_run`. The model takes --schema."""

    @wraps(command)
    def with_model(llm: str | None, changes: dict[str, str], **values: Any) -> Any:
        names = ("llm_url", "examples", "max_requests", "concurrency")
        given = {name: value for name in names if (value := values.pop(name)) is not None}
        if llm is None:
            if given or changes or values["dry_run"]:
                raise click.UsageError("The options of a language model need --llm MODEL.")
            return command(llm=None, **values)
        from goldspan.train.llm.source import LanguageModel

        url, schema = given.pop("llm_url", None), values.pop("schema")
        parameters = {name: _typed(value) for name, value in changes.items()}
        model = LanguageModel(llm, url, schema=schema, parameters=parameters, **given)
        return command(llm=model, **values)

    return together(_OPTIONS)(with_model)


def _typed(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value


def print_dry_run(
    model: "LanguageModel", inputs: tuple[str, ...], options: ReadOptions, as_json: bool
) -> None:
    """Print what labelling `inputs` would cost, and the first prompt."""
    estimate = model.estimate(read_reviews(inputs, options, keep_spans=False))
    if as_json:
        print_json(estimate)
        return
    for message in estimate.prompt:
        lines = [f"[{message['role']}]", *message["content"].split("\n"), ""]
        click.echo("\n".join(map(printable, lines)))
    note("Nothing was sent or written (--dry-run).")
