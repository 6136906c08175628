"""The options that say what a recommender learns from, besides the reviews."""

import click

from .options import seed_option, together

_OPTIONS = [
    click.option(
        "--sentiment",
        metavar="SOURCE",
        help="A sentiment model, a file of its predictions, or a column of scores from -1 to 1.  "
        "[default: the mean polarity of a review's spans]",
    ),
    click.option(
        "--groups",
        metavar="FILE",
        type=click.Path(exists=True, dir_okay=False),
        help="Your own groups of terms, in the form that `goldspan aspects` saves.",
    ),
    click.option(
        "--items",
        multiple=True,
        metavar="PATH",
        type=click.Path(),
        help="A table of the items' titles, genres, tags or other facts. Repeatable.",
    ),
    click.option(
        "--tuples",
        multiple=True,
        metavar="PATH",
        type=click.Path(),
        help="Cornac's aspect tuples, for ratings without text. Repeatable.",
    ),
    click.option(
        "--scale",
        metavar="LOW-HIGH",
        help="The worst and best rating.  [default: as the ratings show]",
    ),
    seed_option,
]


data_options = together(_OPTIONS)
