"""Trains the head that `fast` starts its polarity and links from: python recipes/polarity_head.py

It learns from model-labelled IMDb reviews and from DMASTE's train parts. SemEval stays out, so that
the figures on it show what a new domain gains.
"""

from itertools import chain

import sources
from common.arguments import make_parser
from common.quick import by_mode, output

from goldspan.rules.labeller import plain_rules
from goldspan.syntax.storage import load_network
from goldspan.train.embeddings.vectors import BUNDLED_VECTORS, WordVectors
from goldspan.train.polarity.network import PRETRAINED_HEAD
from goldspan.train.settings import Settings
from goldspan.train.spans.features import Featurizer, Preprocessor
from goldspan.train.spans.network import TaggerNetwork
from goldspan.train.tagger.model import Tagger
from goldspan.train.tagger.polarity_trainer import PolarityTrainer
from goldspan.train.weights import Weights, save_weights

SETTINGS = Settings(
    polarity_pretrained=False, polarity_heads=1, polarity_epochs=by_mode(5, 1), polarity_rate=5e-3
)
DOMAINS = ("electronics", "fashion", "home")


def amazon(part):
    return [*chain(*(sources.spans(f"aste/dmaste-{name}/{part}.txt") for name in DOMAINS))]


if __name__ == "__main__":
    make_parser(__doc__).parse_args()
    movies = sources.movie_spans() + sources.with_offsets("movie-spans-tagger.tsv")
    featurizer = Featurizer(SETTINGS, [], WordVectors.load(BUNDLED_VECTORS))
    preprocessor = Preprocessor(load_network(), plain_rules())
    # Polarity does not read the span network, which may therefore stay untrained.
    tagger = Tagger([], preprocessor, featurizer, Weights(TaggerNetwork(featurizer, 1, 0, None)))
    (head,) = PolarityTrainer(tagger, movies + amazon("train"), []).run().polarity.network.heads
    save_weights(dict(head.named_parameters()), output(PRETRAINED_HEAD))
