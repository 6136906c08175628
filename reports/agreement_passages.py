"""Leads from the findings and figures of the agreement page to their passages."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import islice

from markupsafe import Markup
from msgspec.structs import replace

from goldspan.annotate.agreement.disputes import DisputedPassage, Place, label_only, read_passage
from goldspan.annotate.agreement.evidence import Evidence, SourceError
from goldspan.annotate.agreement.sources import SourceAccuracy
from goldspan.annotate.agreement.verdict import Fix
from goldspan.annotate.answers import choices_of
from goldspan.corpora import Review, Span
from goldspan.corpora.mentions import quote_bounds
from goldspan.corpora.scripts import isolate

from .highlight import SIGNS
from .passages import Passage, Passages, button

# The most passages of one list. A team has many pairs, so each of those gets fewer.
_MOST, _MOST_OF_PAIR = 100, 10
_OUTCOMES = {
    "same": "the same span",
    "missed": "nothing",
    "boundary": "other edges",
    "label": "another label",
}
_Show = Callable[[Span], Span]


def _polarity(span: Span) -> Span:
    return Span(span.start, span.end, span.label, span.polarity)


def _category(span: Span) -> Span:
    return Span(span.start, span.end, span.category or span.label)


def as_passage(disputed: DisputedPassage, first: Collection[str] = (), note: str = "") -> Passage:
    """Convert a disputed passage for a page. The readings of the people in `first` come first."""
    readings = sorted(disputed.readings, key=lambda each: set(first).isdisjoint(each.annotators))
    return Passage(
        disputed.review,
        disputed.text,
        {", ".join(map(isolate, each.annotators)): each.spans for each in readings},
        note=note,
        about=f"from character {disputed.start:,}" if disputed.start else "",
        faded=disputed.agreed if len(readings) > 1 else (),
    )


class AgreementLeads:
    """Makes the agreement page's buttons. Each method shows `content`, and opens one list."""

    def __init__(self, evidence: Evidence, passages: Passages) -> None:
        self._evidence, self._passages = evidence, passages
        self._lists: dict[str, int] = {}
        # Many lists share a passage, which is slow to make.
        self._made: dict[tuple[Place, _Show], DisputedPassage] = {}

    def examples(self, label: str, count: int) -> list[Passage]:
        """Return a label's most disputed passages, with no other label's spans to distract."""
        chosen = []
        for review, start, end in self._evidence.disputes(label)[:count]:
            answers = [
                replace(each, spans=[span for span in each.spans or () if span.label == label])
                for each in self._evidence.answers_to(review)
            ]
            chosen.append(as_passage(read_passage(answers, start, end, label_only)))
        return chosen

    def fix(self, content: str, fix: Fix) -> Markup:
        """Lead to what a piece of advice rests on."""
        match fix.subject:
            case "annotators":
                leads = (self.annotator(f"{content} of {isolate(n)}", n) for n in fix.names)
                return Markup(" · ").join(leads)
            case "pre-labels":
                return self.refused_blind(content)
            case "polarity":
                return self.polarities(content)
            case "edited":
                return self.edited(content)
        return self.outcome(content, fix.names[0], fix.subject)

    def disputes(self, content: str, label: str | None = None, phrase: str | None = None) -> Markup:
        """Lead to the spans that only some marked: all, those of a `label`, or of a `phrase`."""
        title = f"Disputes over {isolate(label or 'spans')}"
        title += f": “{isolate(phrase)}”" if phrase else ""
        return self._places(content, title, self._evidence.disputes(label, phrase))

    def outcome(self, content: str, label: str, outcome: str) -> Markup:
        """Lead to the spans of a label at which a colleague had one outcome."""
        title = f"One marked {isolate(label)}, and a colleague had {_OUTCOMES[outcome]}"
        places = self._evidence.outcome(label, outcome)
        return self._places(content, title, places, alike=outcome == "same")

    def annotator(self, content: str, name: str, marked: bool | None = None) -> Markup:
        """Lead to where a person differs from colleagues: all, or what they (never) `marked`."""
        title = {
            None: "Where {} differs from colleagues",
            True: "What {} marked and a colleague did not",
            False: "What a colleague marked and {} did not",
        }[marked].format(isolate(name))
        return self._places(content, title, self._evidence.annotator(name, marked), first=[name])

    def pair(self, content: str, first: str, second: str, polarity: bool = False) -> Markup:
        """Lead to where two people differ, on spans or on their `polarity`."""
        names, evidence = sorted((first, second)), self._evidence
        places = (evidence.pair_polarities if polarity else evidence.pair)(*names)

        def passage(place: Place) -> Passage:
            both = [one for one in evidence.answers_to(place.review) if one.annotator in names]
            show = _polarity if polarity else label_only
            return as_passage(read_passage(both, place.start, place.end, show))

        title = "Where {} and {} differ".format(*map(isolate, names)) + " on polarity" * polarity
        return self._link(content, title, map(passage, places), len(places), _MOST_OF_PAIR)

    def tokens(self, content: str, first: str, second: str) -> Markup:
        """Lead to the tokens to which two people gave these labels."""
        title = f"One gave {isolate(first)}, and a colleague {isolate(second)}"
        return self._places(
            content, title, self._evidence.tokens(first, second), alike=first == second
        )

    def polarities(
        self, content: str, first: str | None = None, second: str | None = None
    ) -> Markup:
        """Lead to the spans to which two people gave these polarities, or else different ones."""
        title = (
            f"On polarity, one gave {first or 'a polarity'}, and a colleague {second or 'another'}"
        )
        places, alike = self._evidence.polarities(first, second), bool(first) and first == second
        return self._places(content, title, places, _polarity, alike=alike)

    def span_categories(self, content: str) -> Markup:
        """Lead to the spans to which people gave different categories."""
        places = self._evidence.span_categories()
        return self._places(content, "Spans with different categories", places, _category)

    def categories(self, content: str, name: str | None = None, polarity: bool = False) -> Markup:
        """Lead to the reviews whose categories differ: in `name`, in any, or in `polarity` too."""

        def said(answer: Review, name: str | None = None, signs: bool = True) -> str | None:
            if answer.aspect_categories is None:
                return None
            given = {
                isolate(each.category) + SIGNS[each.polarity] * signs
                for each in answer.aspect_categories
                if name in (None, each.category)
            }
            return ", ".join(sorted(given)) or "none"

        title = (
            f"Reviews that differ in {isolate(name or 'categories')}" + " with polarity" * polarity
        )
        return self._differing(content, title, partial(said, name=name, signs=polarity), said)

    def choices(self, content: str, control: str) -> Markup:
        """Lead to the reviews for which people made different choices with one control."""

        def said(answer: Review) -> str | None:
            return choices_of(answer).get(control)

        return self._differing(content, f"Different choices of {isolate(control)}", said, said)

    def refused_blind(self, content: str) -> Markup:
        """Lead to the pre-labels that only those who saw them kept."""
        blind = self._evidence.answers.blind

        def passage(place: Place) -> Passage:
            answers = self._evidence.answers_to(place.review)
            names = [str(one.annotator) for one in answers if (one.id, one.annotator) in blind]
            note = f"Blind: {', '.join(map(isolate, names))}."
            return as_passage(self._read(place, label_only), note=note)

        places = self._evidence.refused_blind()
        title = "Pre-labels that were kept where shown, and not marked blind"
        return self._link(content, title, map(passage, places), len(places))

    def prelabels(
        self, content: str, missed: bool, label: str | None = None, rule: str | None = None
    ) -> Markup:
        """Lead to what the pre-labels `missed`, or else to the rejected ones."""
        errors = [
            each
            for each in self._evidence.prelabel_errors
            if label in (None, each.span.label) and rule in (None, each.span.source)
        ]
        scope = "".join(f", {isolate(name)}" for name in (label, rule) if name)
        return self._errors(content, "Pre-labels", scope, errors, missed)

    def source(self, content: str, source: SourceAccuracy, missed: bool) -> Markup:
        """Lead to the spans of blind answers that a source `missed`, or else to its other spans."""
        errors = self._evidence.source_errors[source.name, source.part]
        scope = ", in the chosen reviews" * (source.part == "chosen")
        return self._errors(content, f"Source {isolate(source.name)}", scope, errors, missed)

    def edited(self, content: str) -> Markup:
        """Lead to the answers that someone other than their author edited."""
        numbers = {name: number for number, name in enumerate(self._evidence.alignment.ids)}
        edited = [pair for pair in sorted(self._evidence.answers.edited) if pair[0] in numbers]

        def passage(review: str, name: str) -> Passage:
            place = Place(
                numbers[review], 0, len(self._evidence.answers_to(numbers[review])[0].text)
            )
            note = f"Someone else edited the answer of {isolate(name)}."
            return as_passage(self._read(place, label_only), [name], note)

        title = "Answers that someone else edited"
        return self._link(
            content, title, (passage(*one) for one in edited), len(edited), len(edited)
        )

    def _errors(
        self, content: str, name: str, scope: str, errors: list[SourceError], missed: bool
    ) -> Markup:
        outcome = "missed" if missed else "not marked by people"

        def passage(error: SourceError) -> Passage:
            proposal, answer, span, _ = error
            people = isolate(answer.annotator or "People")
            readings = {name: proposal.spans or [], people: answer.spans or []}
            note = f"{outcome.capitalize()}: “{isolate(answer.text[span.start : span.end])}”."
            bounds = quote_bounds(answer.text, span.start, span.end)
            return Passage(answer.id, answer.text, readings, bounds, note)

        chosen = [each for each in errors if each.missed == missed]
        return self._link(content, f"{name}{scope}: {outcome}", map(passage, chosen), len(chosen))

    def _differing(
        self,
        content: str,
        title: str,
        compared: Callable[[Review], str | None],
        said: Callable[[Review], str | None],
    ) -> Markup:
        """Lead to the reviews whose answers differ when `compared`, with what each `said`."""
        groups = map(self._evidence.answers_to, range(len(self._evidence.alignment.ids)))
        found = [group for group in groups if len({*map(compared, group)} - {None}) > 1]

        def passage(group: list[Review]) -> Passage:
            names = defaultdict(list)
            for answer in group:
                names[said(answer)].append(isolate(str(answer.annotator)))
            parts = (f"{', '.join(who)}: {what}." for what, who in names.items() if what)
            return Passage(group[0].id, group[0].text, {"": ()}, note=" ".join(parts))

        return self._link(content, title, map(passage, found), len(found))

    def _places(
        self,
        content: str,
        title: str,
        places: Sequence[Place],
        show: _Show = label_only,
        first: Collection[str] = (),
        alike: bool = False,
    ) -> Markup:
        """Lead to `places`. Shared spans are faded, unless the list is of what is `alike`."""
        passages = (as_passage(self._read(place, show), first) for place in places)
        if alike:
            passages = (passage._replace(faded=()) for passage in passages)
        return self._link(content, title, passages, len(places))

    def _link(
        self, content: str, title: str, passages: Iterable[Passage], total: int, most: int = _MOST
    ) -> Markup:
        """Make a button. Those with one title share a list."""
        if total and title not in self._lists:
            self._lists[title] = self._passages.add(title, islice(passages, most), total)
        return button(content, self._lists.get(title))

    def _read(self, place: Place, show: _Show) -> DisputedPassage:
        if (place, show) not in self._made:
            answers = self._evidence.answers_to(place.review)
            self._made[place, show] = read_passage(answers, place.start, place.end, show)
        return self._made[place, show]
