"""Turns a project's figures into advice: wait, fix the guideline, go on or stop."""

from collections.abc import Sequence
from math import ceil
from shlex import quote

from goldspan.annotate.agreement.report import Agreement
from goldspan.annotate.agreement.verdict import FAIR
from goldspan.annotate.rounds.store import Round
from goldspan.reports.curve import describe_gain
from goldspan.reports.project import Advice, ProjectStatus
from goldspan.reports.wording import plural
from goldspan.workflows.f1_intervals import f1_gain

from .config import CONFIG
from .folder import Project
from .history import Scored
from .reviews import has_reviews, unused_reviews

# A round that gains less F1 than this is taken not to be worth its hours. It is a convention.
WORTHWHILE = 0.02
# With a wider interval, the estimate of a round's gain is too rough to act on.
_WIDEST_MARGIN = 2 * WORTHWHILE
# On fewer reviews, a bootstrap interval is itself unreliable.
_FEWEST_TEST_REVIEWS = 20
# Fewer spans of a label, or reviews with two answers, say little about its guideline.
_FEWEST_SPANS, _FEWEST_COMPARED = 20, 10


def advise(
    project: Project,
    status: ProjectStatus,
    scored: list[Scored],
    agreements: Sequence[tuple[Round, Agreement | None]],
    is_due: bool,
) -> Advice:
    """Say what to do now. `is_due` says that `next` has not seen the present files."""
    again, fix = project.command(), _guideline_advice(project, agreements)
    if status.waiting:
        *others, people = dict.fromkeys(task.person for task in status.waiting)
        people = f"{', '.join(others)} and {people}" if others else people
        first = any(one.test and one.stage == "annotation" for one in status.rounds)
        step = f"Wait for {people}{', who should answer the test part first' * first}"
        if len(project.config.team) == 1:
            step = f"Answer what is left{', the test part first' * first}"
        text = f"{step}. Then run {again}. To go on with the answers that are in, add --close."
        return Advice("wait", f"{text} {fix.text}" if fix else text, fix.label if fix else None)
    if is_due:
        return Advice("next", f"Run {again}: there is work that it has still to do.")
    if has_reviews(project) and next(unused_reviews(project), None) is None:
        return Advice("stop", "Stop: every review is in a round. To go on, add inputs.")
    verdict = judge_last_round(scored, project.command("--new-round"))
    if fix:
        fix.text += f" Then open a round with {project.command('--new-round')}."
    return fix or verdict


def judge_last_round(scored: list[Scored], command: str) -> Advice:
    """Advise by what the last round gained. `command` is the one that opens a further round."""
    models = [one for one in scored if one.candidate.rounds]
    go_on = f"Open a further round with {command}."
    if not models:
        return Advice(
            "go on", f"Go on: there are too few answers to train and score a model. {go_on}"
        )
    last = models[-1]
    earlier = [one for one in models if len(one.candidate.rounds) < len(last.candidate.rounds)]
    sources = [one for one in scored if not one.candidate.rounds]
    before = earlier[-1] if earlier else max(sources, key=lambda one: one.f1, default=None)
    if before is None:
        return Advice("go on", f"Go on: one round cannot show whether more would help. {go_on}")
    gain, size = f1_gain(before.counts, last.counts), len(last.counts)
    found = (
        f"{last.candidate.name} differs from {'' if earlier else 'the source '}"
        f"{before.candidate.name} by "
        f"{describe_gain(gain) or 'an unknown amount'} in F1"
    )
    too_small = f"the test part, with {plural(size, 'review')}, is too small to tell"
    if gain.low is None or gain.high is None or size < _FEWEST_TEST_REVIEWS:
        return Advice(
            "enlarge the test",
            f"No verdict: {found}, but {too_small}. Raise `test_size` in {CONFIG}.",
        )
    if gain.low > 0 and (gain.high >= WORTHWHILE or not earlier):
        return Advice("go on", f"Go on: {found}, so the last round helped. {go_on}")
    if not earlier:
        shown = "the source is still better" if gain.high < 0 else f"{too_small} which is better"
        return Advice("go on", f"Go on: {found}, so {shown}. One round shows no trend. {go_on}")
    if gain.high < 0:
        return Advice(
            "check the answers",
            f"Check the answers of {last.candidate.rounds[-1]} against those before: {found}, so "
            "that round did harm. People may have changed how they read the guideline.",
        )
    if gain.high < WORTHWHILE:
        return Advice(
            "stop",
            f"Stop: {found}, so the last round gained less than {WORTHWHILE}, and another of its "
            "size is unlikely to gain more.",
        )
    if (margin := (gain.high - gain.low) / 2) > _WIDEST_MARGIN:
        # An interval narrows with the square root of the number of reviews.
        needed = 10 * ceil(size * (margin / WORTHWHILE) ** 2 / 10)
        return Advice(
            "enlarge the test",
            f"No verdict: {found}, and {too_small} whether the last round helped. To see a gain "
            f"of {WORTHWHILE}, raise `test_size` in {CONFIG} to about {needed:,}. Or raise "
            f"`round_size` to gain more at once, and run {command}.",
        )
    # Gains add up and noise does not, so two rounds can show what one cannot.
    unclear = f"{found}, which leaves open whether the last round helped"
    older = [one for one in earlier if len(one.candidate.rounds) < len(before.candidate.rounds)]
    if not older:
        return Advice("go on", f"Go on: {unclear}. One more will show the trend. {go_on}")
    both = f1_gain(older[-1].counts, last.counts)
    together = f"The last two together gained {describe_gain(both)}"
    if (both.value or 0) < WORTHWHILE:
        return Advice("stop", f"Stop: {unclear}. {together}, which is less than {WORTHWHILE}.")
    return Advice("go on", f"Go on: {unclear}. {together}. {go_on}")


def _guideline_advice(
    project: Project, agreements: Sequence[tuple[Round, Agreement | None]]
) -> Advice | None:
    """Name the label that people agree on least, if that is poor under the present guideline.

    Of the rounds, the last counts. The test part does too while there is one round at most, since
    pre-labels hide disagreement.
    """
    judged = [(one, each) for one, each in agreements if each and each.compared >= _FEWEST_COMPARED]
    schema, weak = project.config.schema, []
    for round_, agreement in judged if len(agreements) <= 2 else judged[-1:]:
        for label, each in (
            agreement.labels.items() if round_.plan.settings.schema == schema else ()
        ):
            f1 = each.span_f1.value
            if f1 is not None and f1 < FAIR and sum(each.outcomes.values()) >= _FEWEST_SPANS:
                weak.append((f1, label, round_.folder, each.disputed_phrases[:3]))
    if not weak:
        return None
    f1, label, folder, phrases = min(weak)
    examples = f", and differ on {', '.join(f'“{one}”' for one in phrases)}" * bool(phrases)
    return Advice(
        "fix the guideline",
        f"Fix the guideline for {label} in {CONFIG}: in {folder.name}, people agree on its spans "
        f"at F1 {f1:.2f}, under the bar of {FAIR:.2f}{examples}. `goldspan agree "
        f"{quote(str(folder))} --html agreement.html` shows the passages.",
        label,
    )
