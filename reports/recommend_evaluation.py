"""A comparison of recommenders, as text and as a page."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from goldspan.recommend.evaluate.summary import Difference, Estimate, RecommenderEvaluation, Row

from .charts import line_chart, svg_element, svg_image
from .page import write_page
from .terminal import format_table
from .wording import between, plural

_SPLITS = {"random": "random", "time": "time", "last": "leave-last-out"}
_ABLATIONS = {
    "sentiment": (
        "What sentiment adds",
        "Without sentiment, a method keeps the words and aspects and loses their polarity. "
        "Without text, it keeps only ratings, times and item metadata.",
    ),
    "ratings": (
        "With the ratings hidden",
        "A method learns with neither ratings nor sentiment, with sentiment alone, and with both. "
        "The held-out ratings still say what was liked.",
    ),
    "graph": ("The graph network's parts", "Each row changes one setting of gat."),
    "paper": (
        "The graph paper's ablation",
        "A BiLSTM, with or without a CRF, learns the training part's spans and marks the aspects. "
        "GAT alone reads no text. A row without GAT rates an item by its aspects' sentiment.",
    ),
}
_WIDTH = 96


def format_evaluation(result: RecommenderEvaluation) -> str:
    """Lay out the comparison as sentences and tables for a terminal."""
    k, rows = result.k, result.methods
    ranking = format_table(
        (
            "method",
            f"NDCG@{k}",
            "95% interval",
            f"recall@{k}",
            "hit rate",
            "disliked",
            "coverage",
            "CPU s",
        ),
        [
            (
                row.name,
                f"{row.ndcg.value:.4f}",
                interval(row.ndcg),
                row.recall.value,
                row.hit_rate.value,
                row.disliked.value if row.disliked else None,
                row.coverage.value,
                f"{row.seconds:.1f}",
            )
            for row in rows
        ],
    )
    blocks = ["\n".join(textwrap.fill(each, _WIDTH) for each in verdicts(result)), ranking]
    if rated := [(row.name, row.rmse, row.mae) for row in rows if row.rmse and row.mae]:
        cells = [(name, a.value, interval(a, ".3f"), b.value) for name, a, b in rated]
        blocks.append(format_table(("method", "RMSE", "95% interval", "MAE"), cells))
    for name, family in result.ablations.items():
        blocks.append(f"{_ABLATIONS[name][0]}\n{_changes([r.name for r in family], family, k)}")
    for name, family in result.growth.items():
        sizes = [plural(row.reviews, "review") for row in family]
        blocks.append(f"Growth of {name} with the training part\n{_changes(sizes, family, k)}")
    return "\n\n".join([*blocks, textwrap.fill(_protocol(result), _WIDTH)])


def write_evaluation_page(result: RecommenderEvaluation, path: str | Path, source: str) -> None:
    """Write the comparison as an HTML page. `source` describes the input."""
    k, rows = result.k, result.methods
    lengths = [
        line_chart(
            {row.name: [(at.k, getattr(at, figure)) for at in row.by_length] for row in rows},
            "items in a list",
            title,
        )
        for figure, title in (("hit_rate", "Hit rate"), ("ndcg", "NDCG"))
    ]
    grown = result.growth.items()
    curves = {
        f"NDCG@{k}": {name: [(r.reviews, r.ndcg.value) for r in each] for name, each in grown},
        # The RMSE itself would be flat on an axis from zero.
        "RMSE, less that with all reviews": {
            name: [(row.reviews, row.rmse.value - last.value) for row in each if row.rmse]
            for name, each in grown
            if (last := each[-1].rmse)
        },
    }
    growth = [line_chart(each, "training reviews", title) for title, each in curves.items() if each]
    write_page(
        path,
        "recommend_evaluation.html",
        result=result,
        source=source,
        verdicts=verdicts(result),
        protocol=_protocol(result),
        ablations=_ABLATIONS,
        interval=interval,
        dots=_dots,
        lengths=lengths,
        growth=growth,
    )


def verdicts(result: RecommenderEvaluation) -> list[str]:
    """Say how each method that is no baseline compares with the best baseline."""
    rows = {row.name: row for row in result.methods}
    sentences = []
    for row in result.methods:
        if row.baseline or not (gain := row.ndcg_difference):
            continue
        other = rows[gain.against].ndcg.value
        verb = ("cannot be told from", "ranks better than", "ranks worse than")[gain.sign]
        times = f"{row.ndcg.value / other:.2f} times its NDCG@{result.k}, " if other else ""
        sentence = f"{row.name} {verb} the best baseline, {gain.against}: {times}{_change(gain)}."
        if (loss := row.rmse_difference) and not loss.value:
            sentence += f" Its RMSE is that of {loss.against}."
        elif loss:
            verb = ("cannot be told from", "is worse than", "is better than")[loss.sign]
            sentence += f" Its RMSE {verb} that of {loss.against}: {_change(loss)}."
        sentences.append(sentence)
    best = max(result.methods, key=lambda row: row.ndcg.value)
    return sentences or [f"{best.name} has the highest NDCG@{result.k}, {best.ndcg.value:.4f}."]


def interval(estimate: Estimate, style: str = ".4f") -> str:
    """Format an estimate's interval."""
    return between(estimate.low, estimate.high, style)


def _change(difference: Difference | None) -> str:
    if difference is None:
        return ""
    ends = interval(difference, "+z.4f") if difference.low != difference.high else ""
    return f"{difference.value:+z.4f}" + (f" ({ends})" if ends else "")


def _changes(names: Sequence[str], rows: Sequence[Row], k: int) -> str:
    header = ("", f"NDCG@{k}", "change (95% interval)", "disliked", "RMSE", "change (95% interval)")
    cells = [
        (
            name,
            f"{row.ndcg.value:.4f}",
            _change(row.ndcg_difference),
            row.disliked.value if row.disliked else None,
            f"{row.rmse.value:.4f}" if row.rmse else None,
            _change(row.rmse_difference),
        )
        for name, row in zip(names, rows, strict=True)
    ]
    width = 6 if any(row.rmse for row in rows) else 4
    return format_table(header[:width], [each[:width] for each in cells])


def _protocol(result: RecommenderEvaluation) -> str:
    splits = plural(result.splits, f"{_SPLITS[result.split]} split")
    held = f"The mean of {splits}, each of" if result.splits > 1 else f"{splits}, of"
    return (
        f"{held} {result.test_reviews:,} held out of {plural(result.reviews, 'review')}. For the "
        f"{plural(result.test_users, 'user')} who like a held-out item, the whole catalogue is "
        "ranked, less what they reviewed in training. Intervals are over users, and differences "
        "are paired user by user. Disliked is the share that their users did not like, of the "
        "listed items that they went on to review."
    )


def _dots(rows: Sequence[Row], figure: str, title: str) -> Markup:
    """Draw a dot and its interval for each row that has the metric. The axis includes zero."""
    found: list[tuple[Row, Estimate]] = [
        (r, getattr(r, figure)) for r in rows if getattr(r, figure)
    ]
    ends = [at for _, e in found for at in (e.value, e.low, e.high) if at is not None]
    low, high = min([0.0, *ends]), max([0.0, *ends])
    left, bottom = (
        14 + 6.6 * max((len(row.name) for row, _ in found), default=0),
        24 + 22 * len(found),
    )

    def x(at: float) -> float:
        return left + 10 + (412 - left) * (at - low) / (high - low or 1)

    parts = [svg_element("text", "", title, x=0, y=13)]
    for tick in _ticks(low, high):
        rule = {"x1": x(tick), "x2": x(tick), "y1": 24, "y2": bottom}
        parts.append(svg_element("line", "grid" if tick else "", "", stroke="#5d6877", **rule))
        parts.append(svg_element("text", "middle", f"{tick:.6g}", x=x(tick), y=bottom + 15))
    for number, (row, each) in enumerate(found):
        y = 35 + 22 * number
        parts.append(svg_element("text", "end", row.name, x=left - 4, y=y + 4))
        if each.low is not None and each.high is not None:
            parts.append(
                svg_element("line", "interval", x1=x(each.low), x2=x(each.high), y1=y, y2=y)
            )
        hint = svg_element("title", content=f"{row.name}: {each.value:.4f}")
        parts.append(svg_element("circle", "dot", hint, cx=x(each.value), cy=y, r=3.5))
    return svg_image(444, bottom + 20, title, parts)


def _ticks(low: float, high: float) -> list[float]:
    steps = (size * 10.0**power for power in range(-6, 9) for size in (1, 2, 5))
    step = next((each for each in steps if high - low <= 6 * each), high - low)
    return [n * step for n in range(int(low / step), int(high / step) + 1)]
