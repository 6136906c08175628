"""Aspect terms grouped under names, as a mapping to store, edit and look words up in."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property
from hashlib import sha256
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import yaml

from goldspan.corpora import GoldspanError, InputError, Inputs
from goldspan.corpora.files.atomic import atomic_file, together
from goldspan.corpora.files.locations import plain
from goldspan.corpora.files.written import keep_copy
from goldspan.corpora.mentions import Mentions, find_mentions, normal_term
from goldspan.corpora.read import reviews_in
from goldspan.corpora.results import Result, frame_of

from .grouping import group_terms
from .similarity import similar_pairs
from .spellings import term_key, wider_terms

if TYPE_CHECKING:
    from pandas import DataFrame


GROUPS_VERSION = 1
# A typed word is compared with this many terms, which come commonest first.
_COMPARED_TERMS = 1500
_HEADING = (
    "# Each aspect with its terms. Move terms, rename aspects or delete lines, and pass this file\n"
    "# with --groups. To keep a term apart, give it a line of its own: `term: []`.\n"
)
_CHECKSUM = "# A checksum, by which goldspan knows not to replace your edits: "


class Synonyms(Result, Mapping[str, str]):
    """Maps each known term to the name of its aspect.

    Get one from `fit_synonyms` or `Synonyms.load`, or make one from `names`, a mapping from
    lower-case terms to aspects.

    >>> synonyms = Synonyms({"acting": "acting", "performance": "acting"})
    >>> synonyms.group("Lead Performances"), synonyms.group("Plot"), synonyms.find("plot")
    ('acting', 'plot', None)
    """

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = dict(names)

    def __getitem__(self, term: str) -> str:
        return self._names[term]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"Synonyms({len(self):,} terms in {len(self.groups):,} aspects)"

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """Return each aspect's terms, by its name."""
        groups: dict[str, list[str]] = {}
        for term, name in self._names.items():
            groups.setdefault(name, []).append(term)
        return groups

    def group(self, term: str) -> str:
        """Return the aspect of `term`, or of another spelling or a wider term that is known.

        An unknown term is an aspect of its own.
        """
        term = normal_term(term)
        return self._known(term) or term

    def find(self, typed: str) -> str | None:
        """Return the aspect that a user means by `typed`, or None if there is none.

        `typed` may be the aspect's name, one of its terms, or a synonym of one.
        """
        word = normal_term(typed)
        names = {normal_term(name): name for name in self.groups}
        if name := names.get(word) or self._known(word):
            return name
        words = [word, *[term for term in self if term.isalpha()][:_COMPARED_TERMS]]
        return next((self[words[other]] for one, other in similar_pairs(words) if one == 0), None)

    def require(self, typed: str) -> str:
        """Return the aspect that `find` gives for `typed`, or raise an error with suggestions."""
        if name := self.find(typed):
            return name
        close = dict.fromkeys(self[term] for term in get_close_matches(normal_term(typed), self))
        hint = "Did you mean" if close else "The commonest are"
        names = ", ".join(map(repr, close or list(self.groups)[:10])) + ("?" if close else ".")
        raise GoldspanError(f"No review names the aspect {typed!r}. {hint} {names}")

    def save(self, path: str | PathLike[str]) -> None:
        """Write the groups to the YAML file `path`, but never over one that someone has edited."""
        earlier = check_groups_file(path)
        groups = {
            name: [term for term in terms if term != name] for name, terms in self.groups.items()
        }
        content = yaml.dump(
            {"version": GROUPS_VERSION, "groups": groups},
            Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper),
            default_flow_style=None,
            sort_keys=False,
            allow_unicode=True,
            width=100,
        )
        with together(), atomic_file(fspath(path)) as draft:
            draft.write_text(_file_text(content), encoding="utf-8")
            if earlier not in (None, content):
                keep_copy(Path(plain(path)))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Synonyms":
        """Read the groups in the YAML file `path`, which `save` wrote and anyone may have edited.

        An aspect's name is also one of its terms, unless another aspect lists it.
        """
        from goldspan.corpora.files.yamlfile import YamlFile

        file = YamlFile(Path(path))
        if (version := file.convert(_Versioned).version) > GROUPS_VERSION:
            raise InputError(
                f"these groups have version {version}, and this goldspan reads up to "
                f"{GROUPS_VERSION}. Upgrade goldspan.",
                Path(path),
            )
        groups = file.convert(_GroupsFile).groups
        listed: dict[str, str] = {}
        for name, terms in groups.items():
            for term in map(normal_term, terms.split(",") if isinstance(terms, str) else terms):
                if term and listed.setdefault(term, name) != name:
                    problem = f"{term!r} is listed under both {listed[term]!r} and {name!r}."
                    raise file.error(problem, "groups", name)
        return cls({normal_term(name): name for name in groups} | listed)

    def _known(self, term: str) -> str | None:
        if term in self._names:
            return self._names[term]
        keys = map(term_key, (term, *wider_terms(term)))
        return next(filter(None, map(self._by_key.get, keys)), None)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {term_key(term): name for term, name in reversed(self._names.items())}

    def to_frame(self) -> "DataFrame":
        """Return a row for each term, with its aspect."""
        return frame_of({"term": str, "aspect": str}, self.items())


def fit_synonyms(
    reviews: Inputs | Mentions,
    groups: str | PathLike[str] | Mapping[str, str] | None = None,
) -> Synonyms:
    """Group the aspect terms of tagged `reviews`. The names of people and films are left out.

    `groups` is a file that `Synonyms.save` wrote or a mapping from term to name. Its groups stay as
    they are, and gain only other spellings and compounds of their terms.
    """
    mentions = reviews if isinstance(reviews, Mentions) else find_mentions(reviews_in(reviews))
    given = groups if isinstance(groups, Mapping) else Synonyms.load(groups) if groups else {}
    return Synonyms(group_terms(mentions, {normal_term(term): given[term] for term in given}))


def check_groups_file(path: str | PathLike[str]) -> str | None:
    """Refuse to replace a file that goldspan did not write, or that was edited.

    A file from release 0.1.0 has no checksum to show an edit, so its content is returned for the
    caller to keep a copy of. Otherwise the result is None.
    """
    file = Path(plain(path))
    text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    content = text.removeprefix(_HEADING)
    if not text or text == _file_text(content.partition("\n")[2]):
        return None
    if text.startswith(_HEADING) and _CHECKSUM not in text:
        return content
    raise GoldspanError(
        f"{file} holds your edits, which would be lost. Read it with --groups, and save the "
        "groups under another name."
    )


def _file_text(content: str) -> str:
    return f"{_HEADING}{_CHECKSUM}{sha256(content.encode()).hexdigest()[:16]}\n{content}"


class _Versioned(msgspec.Struct):
    version: int = GROUPS_VERSION


class _GroupsFile(_Versioned, kw_only=True, forbid_unknown_fields=True):
    groups: dict[str, list[str] | str]
