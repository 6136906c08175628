"""Reads CoNLL columns, and tables with one token a row.

Each sentence is a record, except in files that goldspan wrote: there a -DOCSTART- line opens each
review and holds its id, its other fields and its spacing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from goldspan.corpora import limits
from goldspan.corpora.errors import GoldspanError, InputError
from goldspan.corpora.files.sources import Source
from goldspan.corpora.iob import OUTSIDE, align_words, is_tag, join_words, tags_to_spans
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.provenance import SILVER_KEY, restore_sources
from goldspan.corpora.readers import Entries, Entry, make_entry
from goldspan.corpora.readers.absa.targets import as_features
from goldspan.corpora.readers.fields import ReviewMaker
from goldspan.corpora.readers.plain.jsonl import DECODER, broken_character
from goldspan.corpora.record import Review
from goldspan.corpora.tables.columns import TOKEN_TAG_KEYS, column_key
from goldspan.corpora.tables.table import Table

from .conll_layout import DOCSTART, ConllLayout, find_conll_layout, join_spaced, split_cells

# The names of a token table's columns: its sentence, its word and its tag.
_TABLE_KEYS = (
    ("sentence", "sentenceid", "sentenceidx", "sentid"),
    ("word", "words", "token", "tokens"),
    ("tag", "nertag", "ner", *TOKEN_TAG_KEYS),
)
RESPACED = "reviews whose tokens were edited, so their spacing was lost"
BLANK = "tokens of white space left out"
SPACED = "rows with a space in their word or label"
_COMMENT = re.compile(r"#\s*(sent_id|id|text)\s*=\s?(.*)")


@dataclass
class _Block:
    """Gathers the lines of one record."""

    path: str
    line: int = 0
    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)
    header: str | None = None
    error: InputError | None = None
    warnings: tuple[str, ...] = ()

    def add(self, line: int, word: str, tag: str | None) -> None:
        self.line = self.line or line
        self.words.append(word)
        if len(self.words) > limits.MAX_REVIEW_CHARACTERS:
            problem = f"the record has over {limits.MAX_REVIEW_CHARACTERS:,} tokens, the limit."
            raise InputError(problem, self.path, self.line)
        if tag is None:
            return
        self.tags.append(tag)
        if tag != OUTSIDE and not (is_tag(tag) or self.error):
            found = f"the tag {tag!r:.40}" if tag else "no tag"
            problem = f"{word!r:.40} has {found}. Tags look like O, B-Person or I-Person."
            self.error = InputError(problem, self.path, line)


def read(source: Source, options: ReadOptions, keep_spans: bool) -> Entries:
    """Yield a review for each sentence, or for each document that goldspan wrote."""
    make = ReviewMaker(options, keep_spans)
    layout = find_conll_layout(source.head, options.tag_column)
    for block in _blocks(source, layout, keep_spans):
        if block.words or block.header:
            entry = _entry(block, make)
            if (
                layout.unified
                and isinstance(entry, Entry)
                and as_features(entry.review.spans or ())
            ):
                entry.review.marked = ["Feature"]
            yield entry


def token_columns(table: Table) -> list[int] | None:
    """Find the columns of the sentence, the word and the tag, if the table has a row a token."""
    keys = [column_key(name) for name in table.header]
    found = [[keys.index(key) for key in usual if key in keys] for usual in _TABLE_KEYS]
    if not all(found):
        return None
    _, word, tag = columns = [each[0] for each in found]
    cells = "".join(table.peek()[tag : tag + 1]).split()
    named = (keys[word], keys[tag]) == ("word", "tag")
    return columns if named or (len(cells) == 1 and is_tag(cells[0])) else None


def read_token_table(table: Table, columns: list[int], keep_spans: bool) -> Entries:
    """Read a row a token. As in Kaggle's layout, a sentence may be named on its first row only."""
    sentence, word, tag = columns
    block = _Block(table.name)
    for row in table.scan():
        if isinstance(row, InputError):
            block.error = block.error or row
            continue
        name = row.cells[sentence].strip()
        if name and name != block.comments.get("id"):
            if block.words or block.error:
                yield _entry(block, None)
            block = _Block(table.name, comments={"id": name})
        block.add(row.line, row.cells[word], row.cells[tag].strip() if keep_spans else None)
    if block.words or block.error:
        yield _entry(block, None)


def _blocks(source: Source, layout: ConllLayout, keep_spans: bool) -> Iterator[_Block]:
    block = _Block(source.name)
    simple = keep_spans and layout.tag is not None and not (layout.numbered or layout.bare)
    width, word_at, tag_at = layout.width if simple else -1, layout.word, layout.tag or 0
    for number, line in enumerate(source.lines(), 1):
        cells = split_cells(line)
        if len(cells) == width > tag_at and cells[0][0] not in "#-":  # Most lines; a short cut.
            block.add(number, cells[word_at], cells[tag_at])
        elif not cells:
            if block.header is None and block.words:
                yield block
                block = _Block(source.name)
        elif cells[0].startswith(DOCSTART):
            yield block
            header = next((cell for cell in cells if cell.startswith('{"v":')), None)
            block = _Block(source.name, number if header else 0, header=header)
        elif cells[0][0] == "#" and not _is_token(cells, layout):
            if comment := _COMMENT.match(line.rstrip("\r\n")):
                block.comments[comment[1].removeprefix("sent_")] = comment[2]
        elif len(cells) == 1 < layout.width and line[0].isspace() and is_tag(cells[0]):
            block.warnings += (BLANK,)
        elif not layout.numbered or cells[0].isdigit() or not cells[0][0].isdigit():
            # CoNLL-U's 1-2 and 8.1 rows are left out: they repeat or imply words.
            if layout.tag == -1 and "\t" not in line and len(cells) > layout.width:
                cells = join_spaced(cells, layout.width, layout.word)
                block.warnings += (SPACED,) * (len(cells) == layout.width)
            word = cells[min(layout.word, len(cells) - 1)]
            block.add(number, word, _tag(cells, layout) if keep_spans else None)
    yield block


def _tag(cells: list[str], layout: ConllLayout) -> str | None:
    if layout.tag is None:
        return None
    tag = cells[layout.tag] if len(cells) > max(layout.tag, 1) else ""
    return f"I-{tag}" if layout.bare and tag and not is_tag(tag) else tag


def _is_token(cells: list[str], layout: ConllLayout) -> bool:
    """Tell a token such as `#fail O` or `# SYM O` from a comment such as `# text = Plan B`."""
    if layout.numbered or (cells[0] == "#" and "=" in cells[1:3]):
        return False
    if layout.tag is None or layout.bare:
        return len(cells) == layout.width and (len(cells[0]) > 1 or cells[-1].isupper())
    return is_tag(_tag(cells, layout) or "") and (len(cells) == layout.width or len(cells[0]) > 1)


def _entry(block: _Block, make: ReviewMaker | None) -> Entry | InputError:
    if block.error:
        return block.error
    if block.header and make:
        entry = make_entry(
            lambda header: _restore(header, block, make), block.header, block.path, block.line
        )
        if isinstance(entry, Entry):
            respaced = DECODER.decode(block.header)["tokens"] != len(block.words)
            entry.warnings = (*make.warnings, *[RESPACED] * respaced)
        return entry
    text = block.comments.get("text", "")
    starts = align_words(block.words, text)
    if starts is None:
        text, starts = join_words(block.words)
    review = Review(id=block.comments.get("id", "").strip(), text=text)
    if block.tags:
        review.spans = tags_to_spans(block.tags, starts, _ends(starts, block.words))
    return Entry(review, block.path, block.line, block.warnings)


def _restore(header: str, block: _Block, make: ReviewMaker) -> Review:
    count = len(block.words)
    gaps = [""] + [" "] * (count - 1) + [""] if count else [""]
    try:
        record: dict[str, Any] = DECODER.decode(header)
        if problem := broken_character(record, header):
            raise GoldspanError(problem)
        glued, others = record.pop("glued", []), record.pop("gaps", {})
        if record.pop("tokens") == count:
            for at, gap in [*((at, "") for at in glued), *others.items()]:
                gaps[int(at)] = gap
        text, starts = join_words(block.words, gaps)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise GoldspanError(f"the JSON on the {DOCSTART} line is damaged.") from None
    unlabelled = record.pop("unlabelled", False) and all(tag == OUTSIDE for tag in block.tags)
    silver = record.pop(SILVER_KEY, None)
    review = make.review(record | {"text": text})
    if not unlabelled:
        spans = tags_to_spans(block.tags, starts, _ends(starts, block.words))
        review.spans = restore_sources(spans, silver)
    return review


def _ends(starts: list[int], words: list[str]) -> list[int]:
    return [start + len(word) for start, word in zip(starts, words, strict=True)]
