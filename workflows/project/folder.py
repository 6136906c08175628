"""Opens a project's folder: its settings, its rounds, and the files that `next` derives."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from shlex import quote

from filelock import BaseFileLock, FileLock

from goldspan.annotate.rounds.progress import PersonStatus, measure_progress
from goldspan.annotate.rounds.store import Round, rounds_in
from goldspan.corpora import GoldspanError, Location, Review, output_format
from goldspan.corpora.digests import digest
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.files.written import update_folder
from goldspan.corpora.files.yamlfile import YamlFile
from goldspan.corpora.notes import note

from .config import CONFIG, read_config

ROUNDS, MODELS, PREDICTIONS, TASKS, ANSWERS = "rounds", "models", "predictions", "tasks", "answers"
GOLD, TEST, TAGGED, HISTORY = "gold.jsonl", "test.jsonl", "tagged.jsonl", "history.json"
CACHE = ".goldspan"
# In a round's folder, says that nobody is waited for any more.
CLOSED = "closed"


class Project:
    """Holds a project's folder and settings. `done` lists what this run has changed."""

    def __init__(self, folder: Location) -> None:
        folder = local_path(folder)
        self.folder = folder.parent if folder.name == CONFIG else folder
        if not (self.folder / CONFIG).is_file():
            raise GoldspanError(
                f"{folder} is not a project: it has no {CONFIG}. "
                f"`goldspan init {quote(str(folder))} --from reviews.csv` makes one."
            )
        self.file = YamlFile(self.folder / CONFIG, bare_keys=True, example="inputs")
        self.config = read_config(self.file)
        self.cache = self.folder / CACHE
        self.done: list[str] = []

    def lock(self) -> BaseFileLock:
        """Return the lock that keeps two runs from changing the project at once."""
        self.cache.mkdir(exist_ok=True)
        return FileLock(self.cache / "lock")

    def did(self, line: str) -> None:
        """Report a step that changed the project."""
        self.done.append(line)
        note(line)

    def command(self, options: str = "") -> str:
        """Return the `next` command for this project, as a message quotes it."""
        return f"`goldspan next {quote(str(self.folder))}{options and ' '}{options}`"

    def rounds(self, *, test: bool | None = None) -> list[Round]:
        """Open the rounds of the test part, the others, or by default both in that order."""
        rounds = [Round(path) for path in rounds_in(self.folder / ROUNDS) if path.name[0] != "."]
        rounds.sort(key=lambda one: (not is_test(one), len(one.folder.name), one.folder.name))
        return [one for one in rounds if test in (None, is_test(one))]

    def model_folder(self, name: str) -> Path:
        """Return where one of the project's models lies."""
        return self.folder / MODELS / name

    def test_reviews(self) -> list[Review]:
        """Return the reviews of the test part, answered or not, without labels."""
        return [review for one in self.rounds(test=True) for review in one.sample.values()]

    def test_digest(self) -> str:
        """Hash the texts of the test part."""
        return digest([review.text for review in self.test_reviews()])

    def awaited(self, round_: Round) -> list[PersonStatus]:
        """List the people who have still to answer in a round."""
        if (round_.folder / CLOSED).exists():
            return []
        people = (one for one in measure_progress(round_).people if one.left)
        return [one for one in people if self.config.supervisor or not one.supervisor]

    def state(self) -> str:
        """Hash the settings and the answers, to tell whether `next` has seen them."""
        rounds = [(one.log, (one.folder / CLOSED).exists()) for one in self.rounds()]
        return digest(self.config, rounds)

    def write(self, name: str, reviews: Iterable[Review]) -> bool:
        """Write a corpus unless it is there already, and say which. An edited one is kept too."""
        path, content = self.folder / name, output_format(name).encode(list(reviews)).data
        if path.is_file() and path.read_bytes().splitlines() == content.splitlines():
            return False
        update_folder(self.folder, {name: content})
        return True

    def make(self, path: Path, inputs: str, write: Callable[[], object]) -> None:
        """Call `write`, unless this machine has made `path` from `inputs` with the same hash."""
        stamp = self.cache / f"{path.name}.hash"
        if not (path.exists() and stamp.exists() and stamp.read_text("ascii") == inputs):
            stamp.unlink(missing_ok=True)
            write()
            stamp.write_text(inputs, "ascii")


def is_test(round_: Round) -> bool:
    """Say whether a round belongs to the test part."""
    return bool(re.fullmatch(r"test(-\d+)?", round_.folder.name))
