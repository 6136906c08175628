"""Makes a language model a source of spans."""

import pickle
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from os import PathLike
from threading import Event
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from goldspan.corpora import GoldspanError, Inputs, Location, Review, as_inputs, read_reviews
from goldspan.corpora.files.inputs import input_paths
from goldspan.corpora.notes import keep_counts, note, note_step, warn
from goldspan.corpora.provenance import LLM
from goldspan.corpora.results import Result
from goldspan.corpora.schema import Schema, SchemaLike, check_corpus, load_schema
from goldspan.rules.source import SpanSource
from goldspan.syntax import Analysis

from .address import find_address
from .answers import Reading, read_answer
from .client import CapReachedError, ChatClient
from .examples import complete_schema
from .parts import cut_into_parts, join_parts
from .prompt import Prompt, asking_again
from .protocol import Messages

FAILED = "reviews that the language model failed on"
CAPPED = "reviews past the cap (to go on, run this again or raise --max-requests)"

_ASKINGS = 3
_NOTE_SECONDS = 20
_OWN_PARAMETERS = {"model", "messages", "stream", "n"}


class Estimate(Result, Struct):
    """Tells what labelling some reviews would cost, before any is asked again.

    `requests` would go to `host`, and `cached` more are answered already. `allowed` counts the
    requests within the cap, and the tokens are those of these. `prompt` is the first one's.
    """

    host: str
    reviews: int = 0
    requests: int = 0
    cached: int = 0
    allowed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    prompt: Messages = []


class LanguageModel(SpanSource):
    """Marks spans by asking `model` on the OpenAI-compatible server at `url`.

    `url` is by default GOLDSPAN_LLM_URL or OPENAI_BASE_URL, and `key` is GOLDSPAN_LLM_KEY. The
    prompt is made from `schema` and about ten of the labelled `examples`, which are a path or
    reviews. `parameters`, such as {"reasoning_effort": "low"}, go into every request.

    It sends at most `max_requests` in its life, `concurrency` at a time, and caches each answer. A
    review that it fails on, or that is past the cap, stays unlabelled. Spans have the source
    `llm:` and the model's name.
    """

    max_workers = 1
    gives_confidence = False
    schema: Schema

    def __init__(
        self,
        model: str,
        url: str | None = None,
        *,
        key: str | None = None,
        schema: SchemaLike | None = None,
        examples: Inputs | None = None,
        parameters: Mapping[str, Any] | None = None,
        max_requests: int = 1200,
        concurrency: int = 4,
    ) -> None:
        address, parameters = find_address(url, key), dict(parameters or {})
        if not model.strip():
            raise GoldspanError("The language model's name is empty. Give it with --llm.")
        if max_requests < 0 or concurrency < 1:
            raise GoldspanError("`max_requests` must be 0 or more, and `concurrency` 1 or more.")
        if own := sorted(_OWN_PARAMETERS & parameters.keys()):
            raise GoldspanError(f"The request's `{own[0]}` cannot be set.")
        examples = None if examples is None else as_inputs(examples)
        labelled = [] if examples is None else _read_examples(examples)
        self.schema = complete_schema(None if schema is None else load_schema(schema), labelled)
        check_corpus(labelled, self.schema)
        self.model, self.labels, self.concurrency = model, list(self.schema.labels), concurrency
        self._files: list[Location] = [*input_paths(examples or [])]
        self._files += [schema] if isinstance(schema, str | PathLike) else []
        self._prompt = Prompt(self.schema, labelled)
        self._client = ChatClient(
            model, address, self._prompt.json_schema, parameters, max_requests
        )
        # Hashes of the texts whose cost the user has been told.
        self._estimated: set[int] = set()
        self._last_useless: str | None = None

    @property
    def input_files(self) -> list[Location]:
        """Return the files of the schema and the examples."""
        return self._files

    def estimate(self, reviews: Iterable[Review]) -> Estimate:
        """Work out what labelling `reviews` would cost, and say so in a note. Nothing is sent."""
        found, seen = Estimate(self._client.address.origin), set()
        for review in reviews:
            found.reviews += 1
            self._estimated.add(hash(review.text))
            for _, text in cut_into_parts(review.text):
                if hash(text) not in seen:
                    seen.add(hash(text))
                    self._add_request(found, text)
        note(_describe(found, self.model))
        return found

    def _add_request(self, estimate: Estimate, text: str) -> None:
        messages = self._prompt(text)
        estimate.prompt = estimate.prompt or messages
        if self._client.cache.find(messages):
            estimate.cached += 1
            return
        estimate.requests += 1
        if estimate.allowed < self._client.requests_left:
            estimate.allowed += 1
            estimate.input_tokens += sum(4 + _tokens(each["content"]) for each in messages)
            estimate.output_tokens += 20 + 4 * _tokens(text)

    def shards(self, reviews: Iterable[Review]) -> Iterator[list[Review]]:
        """Read all the reviews first, so that the estimate is whole and bad input costs nothing."""
        with tempfile.TemporaryFile() as spool:

            def unlabelled() -> Iterator[Review]:
                for shard in SpanSource.shards(self, reviews):
                    pickle.dump(shard, spool)
                    yield from (review for review in shard if review.spans is None)

            self.estimate(unlabelled())
            size = spool.tell()
            spool.seek(0)
            while spool.tell() < size:
                yield pickle.load(spool)

    def annotate(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        """Label one shard. What a person had answered goes, with the person's name."""
        bare = [replace(each, annotator=None, aspect_categories=None) for each in reviews]
        return super().annotate(bare)

    def label(self, reviews: list[Review], /) -> list[Review | None]:
        """Return each review with its labels, or None if any of its parts has no valid answer."""
        if any(hash(review.text) not in self._estimated for review in reviews):
            self.estimate(reviews)
        parts = [list(cut_into_parts(review.text)) for review in reviews]
        readings = self._read_all(list(dict.fromkeys(text for each in parts for _, text in each)))
        counts: Counter[str] = Counter()
        answers: list[Review | None] = []
        for review, its_parts in zip(reviews, parts, strict=True):
            own = [(offset, readings[text]) for offset, text in its_parts if text in readings]
            done = [(offset, reading.review) for offset, reading in own if reading.review]
            if len(done) == len(its_parts):
                answers.append(join_parts(review, done, LLM + self.model))
            else:
                answers.append(None)
                counts[FAILED if len(done) < len(own) else CAPPED] += 1
            for _, reading in own:
                counts += reading.counts
        keep_counts(counts + self._client.usage)
        self._client.usage.clear()
        return answers

    def _read_all(self, texts: list[str]) -> dict[str, Reading]:
        """Ask about the texts side by side. Those that the cap has cut off are left out."""
        readings, stop, noted = {}, Event(), time.monotonic()
        pool = ThreadPoolExecutor(self.concurrency)
        try:
            futures = {pool.submit(self._read, text, stop): text for text in texts}
            for future in as_completed(futures):
                if reading := future.result():
                    readings[futures[future]] = reading
                if time.monotonic() > noted + _NOTE_SECONDS:
                    note_step(f"Asked about {len(readings):,} of {len(texts):,} texts.")
                    noted = time.monotonic()
        finally:
            # After an error or Ctrl-C, nothing more is sent, and nobody waits for a slow answer.
            stop.set()
            pool.shutdown(wait=False, cancel_futures=True)
        self._client.check_answered()
        if self._client.last_failure:
            warn(f"Not every request was answered. The last error: {self._client.last_failure}")
        if self._last_useless is not None:
            warn(f"Not every answer could be used. The last one: {self._last_useless}")
        self._client.last_failure = self._last_useless = None
        return readings

    def _read(self, text: str, stop: Event) -> Reading | None:
        """Ask until an answer is valid, or else return the last that was of any use."""
        messages, max_tokens, best = self._prompt(text), 300 + 10 * _tokens(text), Reading()
        for _ in range(_ASKINGS):
            try:
                answer = self._client.ask(messages, max_tokens, stop)
            except CapReachedError:
                return best if best.review else None
            if answer is None:
                return best
            reading = read_answer(answer, text, self.schema)
            best = reading if reading.review or not best.review else best
            if reading.problem is None:
                return best
            messages = asking_again(messages, answer.text, reading.problem)
            max_tokens *= 2 if answer.cut_off else 1
            useless = f"{answer.text!r:.200} ({reading.problem})"
        if not best.review:
            self._last_useless = useless
        return best


def _read_examples(examples: Inputs) -> list[Review]:
    if labelled := [review for review in read_reviews(examples) if review.spans is not None]:
        return labelled
    raise GoldspanError("The examples have no spans. Give --examples a labelled corpus.")


def _tokens(text: str) -> int:
    """Estimate a text's tokens: 0.3 for an ASCII character, and 1.3 for a Chinese one."""
    return (5 * len(text.encode()) - 2 * len(text)) // 10 + 1


def _describe(estimate: Estimate, model: str) -> str:
    requests = f"{estimate.allowed:,} request{'s' * (estimate.allowed != 1)}"
    line = (
        f"To send to {model} at {estimate.host}: {requests}, with about "
        f"{estimate.input_tokens:,} tokens in and {estimate.output_tokens:,} out."
    )
    if estimate.cached:
        line += f" Answered already, in the cache: {estimate.cached:,}."
    if over := estimate.requests - estimate.allowed:
        line += f" Held back by the cap (--max-requests): {over:,}."
    return line
