"""Trains the bundled part-of-speech and chunk model: python recipes/syntax_model.py

A large teacher learns tags from EWT and chunks from CoNLL-2000. It then tags reviews, and fills in
the column that each treebank lacks, and the small network that ships learns from all of it.
"""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import sources
import torch
from common.arguments import make_parser
from common.quick import by_mode, output
from common.vectors import context_vectors, word_ids
from seqeval.metrics import f1_score
from torch import nn

from goldspan.nets.batching import make_batches
from goldspan.nets.loop import Schedule, fit
from goldspan.nets.lstm import PaddedLSTM
from goldspan.syntax.network import SyntaxNetwork, word_features
from goldspan.syntax.spelling import case_of, normal_form
from goldspan.syntax.storage import BUNDLED_MODEL, save_network
from goldspan.syntax.tagsets import CHUNK_TAGS, POS_TAGS
from goldspan.syntax.tokens import from_sentences, tokenize

VOCABULARY, WIDTH, UNITS, BUCKETS = by_mode(45_000, 1000), 64, 56, 12_000
REVIEW_SENTENCES, DEV_SENTENCES = by_mode((80_000, 600), (50, 10))
NO_TAG = -100


class Trainee(nn.Module):
    """Adds to each word's own embedding a learned projection of its vector from raw text."""

    def __init__(self, vectors, vocabulary, width, units, buckets):
        super().__init__()
        self.vectors = vectors
        self.word_ids = {word: number for number, word in enumerate(vocabulary, 1)}
        self.words = nn.Embedding.from_pretrained(
            torch.zeros(len(vocabulary) + 1, width), freeze=False, sparse=True
        )
        self.spelling = nn.EmbeddingBag.from_pretrained(
            torch.zeros(buckets, width), freeze=False, mode="sum", sparse=True
        )
        self.lstm = PaddedLSTM(width, units)
        self.heads = nn.Linear(self.lstm.width, len(POS_TAGS) + len(CHUNK_TAGS))
        self.projection = nn.Linear(vectors.shape[1], width)
        # CoNLL-2000's tags follow other conventions, so they get a head of their own.
        self.news_head = nn.Linear(self.lstm.width, len(POS_TAGS))

    def features(self, words):
        features = word_features(
            words, [*map(normal_form, words)], self.word_ids, self.spelling.num_embeddings
        )
        return [torch.from_numpy(each) for each in features]

    @torch.no_grad()
    def predict(self, tokens):
        ids, buckets = self.features(tokens.words)
        vectors = self.words(ids) + self.projection(self.vectors[ids]) + self.spelling(buckets)
        tags, bounds = np.zeros((2, len(tokens)), dtype=int), tokens.sentence_bounds
        for positions, mask, lengths, _ in make_batches(bounds[:-1], bounds[1:], 4096):
            states = self.lstm(vectors[tokens.word[positions]], torch.from_numpy(lengths))
            scores = np.split(self.heads(states).numpy()[mask], [len(POS_TAGS)], 1)
            tags[:, positions[mask]] = [each.argmax(1) for each in scores]
        return tags

    def losses(self, data, batch, dropout, word_dropout):
        positions = torch.from_numpy(batch.positions)
        word = data.word[positions]
        ids = data.ids[word]
        ids = ids * (torch.rand(ids.shape) > word_dropout * (0.2 + (ids > 3000)))
        own = ids * (torch.rand(ids.shape) > 3 * word_dropout)
        spelling = self.spelling(data.buckets[word].flatten(0, 1)).view(*ids.shape, -1)
        inputs = self.words(own) * (own == ids)[..., None] + self.projection(self.vectors[ids])
        states = self.lstm(drop(inputs + spelling, dropout), torch.from_numpy(batch.lengths))
        real = torch.from_numpy(batch.mask)
        states, gold = drop(states, dropout)[real], data.gold[positions][real]
        scores = self.heads(states).split([len(POS_TAGS), len(CHUNK_TAGS)], -1)
        weighted = zip([*scores, self.news_head(states)], gold.T, [1, 1, 0.3], strict=True)
        entropy = nn.functional.cross_entropy
        return sum(w * entropy(s, g, reduction="sum") for s, g, w in weighted) / len(states)

    def folded(self):
        """The plain network that computes the same."""
        weights = self.state_dict()
        weights["words.weight"] = (self.words.weight + self.projection(self.vectors)).detach()
        needed = [name for name in weights if not name.startswith(("projection", "news_head"))]
        return SyntaxNetwork(list(self.word_ids), {name: weights[name].numpy() for name in needed})


class TwoLayers(nn.Module):
    def __init__(self, inputs, units, dropout):
        super().__init__()
        self.lower, self.upper = PaddedLSTM(inputs, units), PaddedLSTM(2 * units, units)
        self.width, self.dropout = 2 * units, dropout

    def forward(self, vectors, lengths):
        lower = self.lower(vectors, lengths)
        return lower + self.upper(drop(lower, self.dropout * self.training), lengths)


class Examples:
    """Sentences of (words, POS, chunks, CoNLL POS) as arrays; a missing tag is None."""

    def __init__(self, network, sentences):
        tokens = from_sentences([sentence[0] for sentence in sentences])
        self.bounds, self.word = tokens.sentence_bounds, torch.from_numpy(tokens.word)
        self.ids, self.buckets = network.features(tokens.words)
        columns = []
        for column, tags in enumerate([POS_TAGS, CHUNK_TAGS, POS_TAGS], 1):
            numbers = {tag: number for number, tag in enumerate(tags)}
            columns.append(
                [numbers.get(t, NO_TAG) for s in sentences for t in s[column] or [None] * len(s[0])]
            )
        self.gold = torch.tensor(columns).T


def drop(values, rate):
    """Dropout with one mask for each sentence, which is far cheaper to draw."""
    return values * (torch.rand(values.shape[1:]) >= rate) / (1 - rate) if rate else values


def tag(network, sentences):
    tokens = from_sentences(sentences)
    pos, chunk = network.predict(tokens)
    pos, chunk = np.array(POS_TAGS)[pos], np.array(CHUNK_TAGS)[chunk]
    return [(pos[a:b].tolist(), chunk[a:b].tolist()) for a, b in pairwise(tokens.text_bounds)]


def dev_scores(network, ewt, conll):
    tagged = tag(network, [sentence[0] for sentence in ewt])
    right = [
        a == b for s, t in zip(ewt, tagged, strict=True) for a, b in zip(s[1], t[0], strict=True)
    ]
    chunks = [tags[1] for tags in tag(network, [sentence[0] for sentence in conll])]
    return np.mean(right), f1_score([sentence[2] for sentence in conll], chunks)


def recased(sentences, rng):
    """Some reviews are typed in lower case or shouted, so some training sentences are too."""
    styles = rng.choices([str, str.lower, str.upper], [0.93, 0.05, 0.02], k=len(sentences))
    return [([*map(style, s[0])], *s[1:]) for style, s in zip(styles, sentences, strict=True)]


def train(network, sentences, dev, schedule, dropout, word_dropout):
    def batches(rng):
        data = Examples(network, recased(sentences, random.Random(int(rng.integers(2**32)))))
        return [(data, b) for b in make_batches(data.bounds[:-1], data.bounds[1:], 1000, rng)]

    def dev_score():
        scores = dev_scores(network, *dev)
        print("dev: POS {:.4f}, chunks {:.4f}".format(*scores), flush=True)
        return sum(scores)

    def loss(batch):
        return network.losses(*batch, dropout, word_dropout)

    fit(network, batches, loss, dev_score, schedule)
    return network


def raw_text_vectors(reviews, treebank_words):
    """The vocabulary, and for each word its contexts and how often it is capitalised."""
    tokens = tokenize([review.text for review in reviews] + [" ".join(s) for s in treebank_words])
    counts = Counter()
    for word, count in zip(tokens.words, np.bincount(tokens.word).tolist(), strict=True):
        counts[normal_form(word)] += count
    for words in treebank_words:
        counts.update(dict.fromkeys(map(normal_form, words), 5))
    vocabulary = [word for word, _ in counts.most_common(VOCABULARY)]
    ids = word_ids(tokens, vocabulary)
    vectors = context_vectors(ids, VOCABULARY + 1, (-2, -1, 1, 2), 3000, 160) * 4
    inside = ~tokens.opens_sentence
    capitals = np.bincount(ids[inside], tokens.per_word(case_of)[inside], VOCABULARY + 1)
    share = (capitals + 0.5) / (np.bincount(ids[inside], minlength=VOCABULARY + 1) + 1)
    vectors = np.column_stack([vectors, 2 * share - 1, np.log(share / (1 - share)) / 3])
    vectors[0] = 0
    return vocabulary, torch.tensor(vectors, dtype=torch.float32)


def train_teacher(vectors, vocabulary, ewt, conll, dev):
    teacher = Trainee(vectors, vocabulary, 128, 96, 40_000)
    teacher.lstm = TwoLayers(128, 96, 0.25)
    sentences = [(words, pos, None, None) for words, pos in ewt]
    for words, pos, chunks in conll:
        # EWT splits words at hyphens and goldspan does not, so those tags come from here.
        compounds = [t if "-" in w.strip("-") else None for w, t in zip(words, pos, strict=True)]
        sentences.append((words, compounds, chunks, pos))
    return train(
        teacher, sentences, dev, Schedule(by_mode(12, 1), 5e-3), dropout=0.3, word_dropout=0.08
    )


def train_student(vectors, vocabulary, ewt, conll, dev, teacher, reviews):
    tokens = tokenize([review.text for review in reviews[: REVIEW_SENTENCES // 10]])
    words = np.array(tokens.words, dtype=object)[tokens.word]
    raw = [words[a:b].tolist() for a, b in pairwise(tokens.sentence_bounds) if b - a < 60]
    raw = raw[:REVIEW_SENTENCES]
    taught = [(s, *tags, None) for s, tags in zip(raw, tag(teacher, raw), strict=True)]
    treebanks = [
        (words, pos, tags[1], None)
        for (words, pos), tags in zip(ewt, tag(teacher, [s[0] for s in ewt]), strict=True)
    ] + [
        (words, tags[0], chunks, None)
        for (words, _, chunks), tags in zip(conll, tag(teacher, [s[0] for s in conll]), strict=True)
    ]
    student = Trainee(vectors, vocabulary, WIDTH, UNITS, BUCKETS)
    schedule = Schedule(by_mode(7, 1), 6e-3, final_rate=0.01)
    return train(student, taught + 2 * treebanks, dev, schedule, dropout=0.05, word_dropout=0.05)


def main():
    make_parser(__doc__).parse_args()
    torch.manual_seed(0)
    ewt, conll, reviews = sources.ewt("train"), sources.conll2000("train"), sources.imdb_reviews()
    conll, dev = conll[:-DEV_SENTENCES], (sources.ewt("dev"), conll[-DEV_SENTENCES:])
    vocabulary, vectors = raw_text_vectors(reviews, [sentence[0] for sentence in ewt + conll])
    teacher = train_teacher(vectors, vocabulary, ewt, conll, dev)
    student = train_student(vectors, vocabulary, ewt, conll, dev, teacher, reviews)
    save_network(student.folded(), output(BUNDLED_MODEL))


if __name__ == "__main__":
    main()
