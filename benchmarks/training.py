"""The paper's BiLSTM + POS + CRF in goldspan's loop and in a textbook one: tokens a second, and F1.

python benchmarks/training.py [REVIEWS] [SEEDS]

Both learn the `movie` pack's labels on IMDb train reviews, from the same tokens, tags and starting
distributions, for five epochs on one core. Both score the dev split after each epoch.
"""

import time
from itertools import islice, pairwise

import numpy as np
import torch
from harness import TRAIN_SETTINGS, by_mode, data, make_parser, print_row
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torchcrf import CRF

from goldspan.corpora import read_reviews, score_spans
from goldspan.corpora.iob import decode_tags, span_edges, tag_set
from goldspan.rules import Labeller
from goldspan.syntax import POS_TAGS
from goldspan.train.settings import choose_settings
from goldspan.train.spans.features import Featurizer, count_forms, make_vocabulary
from goldspan.train.tagger.examples import GoldTags
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.tagging.reading import read_corpus

TEST_REVIEWS = by_mode(300, 5)


class Textbook(nn.Module):
    """Dense embeddings, packed sequences and pytorch-crf, as in its documentation."""

    def __init__(self, words, tags):
        super().__init__()
        self.words, self.pos = nn.Embedding(words, 20), nn.Embedding(len(POS_TAGS), 20)
        for embedding in (self.words, self.pos):
            nn.init.uniform_(embedding.weight, -0.05, 0.05)
        self.lstm = nn.LSTM(40, 50, bidirectional=True)
        self.head = nn.Sequential(nn.Linear(100, 50), nn.ReLU(), nn.Linear(50, tags))
        self.crf = CRF(tags)

    def forward(self, sentences):
        lengths = torch.tensor([len(each) for each in sentences])
        words, pos, tags = pad_sequence(sentences).unbind(-1)
        inputs = torch.cat([self.words(words), self.pos(pos)], -1)
        packed = self.lstm(pack_padded_sequence(inputs, lengths, enforce_sorted=False))[0]
        mask = torch.arange(len(words))[:, None] < lengths
        return self.head(pad_packed_sequence(packed)[0]), tags, mask

    @torch.no_grad()
    def f1(self, sentences, names):
        right = total = 0
        for first in range(0, len(sentences), 32):
            batch = sentences[first : first + 32]
            emissions, _, mask = self(batch)
            for path, sentence in zip(self.crf.decode(emissions, mask), batch, strict=True):
                found, wanted = (
                    set(decode_tags(names[tag] for tag in tags))
                    for tags in (path, sentence[:, 2].tolist())
                )
                right, total = right + len(found & wanted), total + len(found) + len(wanted)
        return 2 * right / total


def as_sentences(trainer, featurizer, reviews):
    """A (tokens, 3) tensor of word, POS and tag for each sentence."""
    features = featurizer(trainer.preprocessor(reviews, span_edges(reviews)))
    tokens, windows = features.tokens, features.windows
    columns = [features.by_word["word"][tokens.word], features.by_token["pos"]]
    table = torch.tensor(
        np.column_stack([*columns, GoldTags(reviews, tokens, trainer.labels).tags])
    )
    return [table[first:stop] for first, stop in pairwise([*windows.firsts, len(tokens)])]


def run_textbook(trainer, test, seed):
    vocabulary = make_vocabulary(count_forms(trainer.preprocessed), trainer.settings.vocabulary)
    featurizer = Featurizer(trainer.settings, vocabulary, None)
    train, dev, test = (
        as_sentences(trainer, featurizer, part) for part in (trainer.train, trainer.held_out, test)
    )
    names = tag_set(trainer.labels)
    began = time.process_time()
    torch.manual_seed(seed)
    network = Textbook(len(featurizer.word_ids) + 1, len(names))
    optimizer = torch.optim.RMSprop(network.parameters(), lr=1e-3, alpha=0.9, eps=1e-7)
    best = (-1, None)
    for _ in range(trainer.settings.epochs):
        for batch in torch.randperm(len(train)).split(32):
            optimizer.zero_grad()
            (-network.crf(*network([train[at] for at in batch]), reduction="mean")).backward()
            optimizer.step()
        if (score := network.f1(dev, names)) > best[0]:
            best = (score, {name: each.clone() for name, each in network.state_dict().items()})
    seconds = time.process_time() - began
    network.load_state_dict(best[1])
    return trainer.settings.epochs / seconds, network.f1(test, names)


def run_goldspan(trainer, test, seed):
    began = time.process_time()
    tagger = trainer.run(seed)
    seconds = time.process_time() - began
    return len(tagger.record.history) / seconds, score_spans(test, tagger(test)).micro.f1


def main(reviews, seeds):
    torch.set_num_threads(1)
    raw = islice(read_reviews(data("imdb/train.jsonl.gz")), reviews + TEST_REVIEWS)
    labelled = Labeller("movie").label(raw)
    settings = choose_settings("paper", "bilstm+pos+crf", TRAIN_SETTINGS)
    Trainer(read_corpus(labelled[:5]), settings).run()  # Loads the compiled kernels.
    trainer = Trainer(read_corpus(labelled[:reviews]), settings)
    print_row("", "tokens/s", "F1")
    speeds = []
    for name, run in (("goldspan", run_goldspan), ("textbook", run_textbook)):
        epochs, f1 = np.mean([run(trainer, labelled[reviews:], s) for s in range(seeds)], 0)
        speeds.append(epochs * len(trainer.preprocessed.tokens))
        print_row(name, round(speeds[-1]), f1)
    print_row("ratio", speeds[0] / speeds[1])


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("reviews", nargs="?", type=int, default=by_mode(500, 10))
    parser.add_argument("seeds", nargs="?", type=int, default=1)
    given = parser.parse_args()
    main(given.reviews, given.seeds)
