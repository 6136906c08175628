"""Runs the examples that a pack's rules and vetoes carry."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from msgspec import Struct

from goldspan.corpora import Review
from goldspan.corpora.results import Result
from goldspan.rules.labeller import Labeller
from goldspan.rules.pack.schema import Rule, Veto
from goldspan.rules.terms import Terms

from .explain import Finding, explain_spans

_MARKUP = re.compile(r"\\([\[\]])|\[([^\[\]]+)\]")


class ExampleResult(Result, Struct):
    """Says whether one example or counterexample of a rule or veto holds."""

    rule: str
    example: str
    # Empty if the example holds.
    problems: list[str]
    # It holds by the rules, but the always and never lists decide otherwise, as is their right.
    overruled: bool = False


def run_examples(labeller: Labeller) -> list[ExampleResult]:
    """Run each example through the whole pack, so it fails if another rule gets in its way."""
    pack, without_lists = labeller.pack, copy(labeller)
    without_lists.engine = replace(labeller.engine, pack=replace(pack, terms=Terms()))
    parts: list[Rule | Veto] = [*pack.rules, *pack.vetoes]
    results = []
    for part in parts:
        for example in part.examples + getattr(part, "counterexamples", []):
            problems = _run(labeller, part, example)
            overruled = bool(problems and pack.terms) and not _run(without_lists, part, example)
            results.append(
                ExampleResult(part.name, example, [] if overruled else problems, overruled)
            )
    return results


def _run(labeller: Labeller, part: Rule | Veto, example: str) -> list[str]:
    text, marked = _parse(example)
    if example in part.examples and not marked:
        return ["it marks no span. Put [brackets] around each one."]
    findings = explain_spans(labeller, Review(id="example", text=text))
    return list(_problems(part, findings, marked if example in part.examples else set(), text))


def _parse(example: str) -> tuple[str, set[tuple[int, int]]]:
    text, marked, position = "", set(), 0
    for found in _MARKUP.finditer(example):
        text += example[position : found.start()]
        if found[2]:
            marked.add((len(text), len(text) + len(found[2])))
        text += found[1] or found[2]
        position = found.end()
    return text + example[position:], marked


def _problems(
    part: Rule | Veto, findings: list[Finding], wanted: set[tuple[int, int]], text: str
) -> Iterator[str]:
    own = [each for each in findings if part.name in each.rules + each.vetoes]
    for start, end in sorted(wanted):
        matched = [each for each in own if (each.start, each.end) == (start, end)]
        if not matched:
            yield f"`{text[start:end]}` was not {'matched' if isinstance(part, Rule) else 'vetoed'}"
        elif isinstance(part, Rule) and not any(each.kept for each in matched):
            yield f"`{matched[0].text}` was pruned: {matched[0].pruned_because}"
    for each in own:
        if each.kept and (each.start, each.end) not in wanted:
            yield f"`{each.text}` was labelled {each.label}"
