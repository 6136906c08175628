"""Opens a project's sources and models, and has them label reviews in its schema."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from goldspan.annotate.curation.corrections import without_categories
from goldspan.corpora import GoldspanError, Review, read_reviews
from goldspan.corpora.digests import digest, digest_labels
from goldspan.corpora.provenance import LLM, SOURCES_KEY
from goldspan.corpora.settings import NOTHING
from goldspan.rules.pack.model import BUILT_IN
from goldspan.train.bundled_models import BUNDLED_MODELS, digest_model
from goldspan.workflows.sources import RULES_PREFIX, is_tagger, named_pack, open_source

from .folder import GOLD, Project
from .history import Candidate, source_names
from .reviews import apart_from, digest_files, has_reviews, outside_test

if TYPE_CHECKING:
    from goldspan.rules.source import SpanSource

_URL_VARIABLE = "GOLDSPAN_LLM_URL"


def is_built_in(name: str) -> bool:
    """Say whether a source's name stands for no path."""
    bare = name.removeprefix(RULES_PREFIX)
    return name.startswith(LLM) or bare in (*BUILT_IN, *BUNDLED_MODELS, NOTHING)


class Sources:
    """Labels for one run of `next`. A source is loaded only when it has reviews to label."""

    def __init__(self, project: Project, llm_url: str | None, max_requests: int | None) -> None:
        self.project, self._llm_url, self._max_requests = project, llm_url, max_requests
        self._opened: dict[str, SpanSource] = {}

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Describe each source of pre-labels and, last, their merge if there are several."""
        schema = self.project.config.schema
        found = [self._describe(name) for name in self.project.config.source]
        if len(found) > 1:
            name, made_of = source_names(self.project)[-1], digest([one.digest for one in found])
            found.append(
                Candidate(name=name, digest=made_of, labels=sorted(schema.labels), tags=False)
            )
        return found

    @property
    def default(self) -> Candidate | None:
        """Return what pre-labels until the test part shows something to be better."""
        return self.candidates[-1] if self.candidates else None

    def label(self, candidate: Candidate | None, reviews: list[Review]) -> list[Review]:
        """Return the reviews with a source's labels in place of their own, or with none."""
        bare = list(map(_unlabelled, reviews))
        if candidate is None:
            return bare
        if len(parts := self.parts(candidate)) > 1:
            from goldspan.workflows.labelling.merge import merge

            return list(merge({one.name: self.label(one, bare) for one in parts}).reviews)
        from goldspan.train.categories.schema_source import SchemaApplier

        source, schema = self.open(candidate), self.project.config.schema
        labelled = SchemaApplier(schema, source)(source.annotate_all(bare))
        # A round would ask for a source's own categories.
        return labelled if schema.categories else list(map(without_categories, labelled))

    def count_seen(self, candidate: Candidate, reviews: list[Review]) -> int:
        """Count the reviews that a source was trained on."""
        sources = [self.open(one) for one in self.parts(candidate)]
        return sum(any(one.was_trained_on(review.text) for one in sources) for review in reviews)

    def open(self, candidate: Candidate) -> "SpanSource":
        """Load a single source or a model. A pack adapts to the reviews outside the test part."""
        name, project = candidate.name, self.project
        if candidate.digest not in self._opened:
            if name.startswith(LLM):
                source = self._language_model(name)
            else:
                source = open_source(
                    project.model_folder(name) if candidate.rounds else self.locate(name)
                )
                if has_reviews(project):
                    source = source.adapted(outside_test(project))[0]
            self._opened[candidate.digest] = source
        return self._opened[candidate.digest]

    def locate(self, name: str) -> str:
        """Return a name from goldspan.yaml as it is or, if it is a path there, as a path here."""
        bare = name.removeprefix(RULES_PREFIX)
        is_path = bare and not is_built_in(name) and os.path.exists(self.project.folder / bare)  # noqa: PTH110
        return str((self.project.folder / bare).absolute()) if is_path else name

    def parts(self, candidate: Candidate) -> list[Candidate]:
        """Return the sources of a merge, or else the candidate alone."""
        is_merge = not candidate.rounds and candidate.name not in self.project.config.source
        return self.candidates[:-1] if is_merge else [candidate]

    def _describe(self, name: str) -> Candidate:
        schema, place, tags = self.project.config.schema, self.locate(name), True
        if name.startswith(LLM):
            own, tags = digest(schema.guideline, digest_labels(self._examples() or ())), False
        elif place == name and not is_built_in(name):
            raise self.project.file.error(
                f"there is no {self.project.folder / name}. A source is a path, `llm:MODEL`, "
                f"{NOTHING}, or one of {', '.join(dict.fromkeys([*BUNDLED_MODELS, *BUILT_IN]))}.",
                "source",
                self.project.config.source.index(name),
            )
        elif is_tagger(place):
            own = digest(digest_model(place))
        elif pack := named_pack(place):
            from goldspan.rules import load_pack

            own = digest(load_pack(pack).digest())
        else:
            own, tags = digest_files(Path(place)), False
        made_of = digest(name, own, sorted(schema.labels.items()), schema.categories)
        return Candidate(name=name, digest=made_of, labels=sorted(schema.labels), tags=tags)

    def _examples(self) -> list[Review] | None:
        """Read a language model's examples, but for any test review among them."""
        project, name = self.project, self.project.config.examples
        if name is None or (name == GOLD and not (project.folder / GOLD).exists()):
            return None
        if not (project.folder / name).exists():
            raise project.file.error(f"there is no {project.folder / name}.", "examples")
        return list(apart_from(read_reviews(project.folder / name), project.test_reviews())) or None

    def _language_model(self, name: str) -> "SpanSource":
        # The project may be a stranger's, so neither it nor another program's variable says where.
        if not (url := self._llm_url or os.environ.get(_URL_VARIABLE)):
            raise GoldspanError(
                f"The project's source is the language model {name.removeprefix(LLM)}, and "
                f"nothing was sent. To send it your reviews, give --llm-url or set {_URL_VARIABLE}."
            )
        from goldspan.train.llm.source import LanguageModel

        cap = {} if self._max_requests is None else {"max_requests": self._max_requests}
        model, schema = name.removeprefix(LLM), self.project.config.schema
        return LanguageModel(model, url, schema=schema, examples=self._examples(), **cap)  # type: ignore[arg-type]


def _unlabelled(review: Review) -> Review:
    meta = {key: value for key, value in (review.meta or {}).items() if key != SOURCES_KEY}
    labels = dict.fromkeys(("spans", "links", "marked", "aspect_categories"))
    return replace(review, meta=meta or None, **labels)
