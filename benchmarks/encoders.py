"""Tagging through an encoder, against the same encoder under plain transformers.

python benchmarks/encoders.py speed [--model MODEL] [--device DEVICE]
python benchmarks/encoders.py rounding [--model MODEL] [--tested N]

`speed` reads whole Amazon reviews. goldspan gives them spans, polarity and links. The peers get
them as sentences, and give each word piece a tag from an untrained layer. Time is CPU time on one
thread, or wall time on a GPU. Start-up is a fresh process that tags one sentence.

`rounding` scores the model on test parts, in 8-bit integers and in 32-bit floats.
"""

import sys
import time
from functools import partial
from itertools import islice

import torch
from harness import (
    GOLDSPAN,
    QUICK,
    RECOMMEND,
    SEMEVAL,
    TRAIN_SETTINGS,
    by_mode,
    data,
    encoder,
    make_parser,
    print_row,
    timed,
)
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from common.quick import scratch  # isort: skip
from goldspan import load, train_tagger
from goldspan.corpora import read_reviews, score_spans
from goldspan.corpora.notes import muted
from goldspan.corpora.scoring.polarity import score_polarity
from goldspan.syntax import tokenize
from goldspan.train.embeddings.encoder_files import quiet

REVIEWS = {"cpu": by_mode(100, 2), "gpu": by_mode(10_000, 2)}
BATCH = {"cpu": 32, "gpu": 256}
ENGLISH_TESTS = {
    "SemEval-2014 laptops": SEMEVAL["laptops"][1],
    "acos-restaurant": "domains/acos-restaurant/test.jsonl.gz",
    "oats-hotel": "domains/oats-hotel/test.jsonl.gz",
}
OTHER_TESTS = {
    name: f"languages/{name}/test.jsonl.gz"
    for name in ("semeval16-restaurant-es", "semeval16-restaurant-ru", "terma-hotel-id")
}
SENTENCE = "The strings are great."
PEER_START = f"""import sys, transformers
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
transformers.pipeline("token-classification", sys.argv[1], device=sys.argv[2])({SENTENCE!r})"""


def tiny_tagger():
    sizes = {"encoder": encoder(None), "rules": None, "vectors": None, "features": "case"}
    folder, corpus = scratch("tiny-tagger"), data(SEMEVAL["laptops"][0])
    train_tagger(corpus, folder, preset="best", start="none", settings=TRAIN_SETTINGS | sizes)
    return folder


def encoders_of(tagger):
    polarity = tagger.polarity and tagger.polarity.network
    return [network.encoder for network in (tagger.network, polarity) if network]


def in_floats(tagger, work):
    for each in encoders_of(tagger):
        each.int8.enabled = False
    try:
        return work()
    finally:
        for each in encoders_of(tagger):
            each.int8.enabled = True


def sentences_of(texts):
    tokens = tokenize(texts)
    first, last = tokens.sentence_bounds[:-1], tokens.sentence_bounds[1:] - 1
    places = zip(tokens.text[first], tokens.start[first], tokens.end[last], strict=True)
    return [texts[number][start:end] for number, start, end in places]


@torch.inference_mode()
def in_batches(model, tokenizer, size, sentences):
    for first in range(0, len(sentences), size):
        batch = sentences[first : first + size]
        pieces = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        model(**pieces.to(model.device)).logits.argmax(-1).tolist()


def peers(source, layers, device, size):
    """Return the ways to run an encoder under transformers, from the plainest to the fastest."""
    with quiet():
        tokenizer = AutoTokenizer.from_pretrained(source)
        whole = AutoModelForTokenClassification.from_pretrained(source).to(device)
        cut = AutoModelForTokenClassification.from_pretrained(source, num_hidden_layers=layers)
    # Its guide advises against batches on a CPU.
    batches = {"batch_size": 1 if device == "cpu" else size}
    tag = pipeline("token-classification", whole, tokenizer=tokenizer, device=device, **batches)
    run_cut = partial(in_batches, cut.to(device), tokenizer, size)
    return {
        "token-classification pipeline": tag,
        f"batches of {size}, in the file's order": partial(in_batches, whole, tokenizer, size),
        f"sorted by length, only {layers} layers": lambda texts: run_cut(
            sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
        ),
    }


def speed(model, given):
    kind = "cpu" if given.device == "cpu" else "gpu"
    clock = time.process_time if kind == "cpu" else time.perf_counter
    reviews = islice(read_reviews(data(RECOMMEND["instruments"])), given.tested or REVIEWS[kind])
    texts, tagger = [review.text for review in reviews], load(model, device=given.device)
    source, layers = encoder(tagger.settings.encoder), len(tagger.network.encoder.stack.layers)

    def rate(work, inputs):
        work([SENTENCE])
        began = clock()
        work(inputs)
        return sum(map(len, texts)) / (clock() - began)

    own = rate(tagger, texts)
    print_row(f"{len(texts)} reviews, loaded", "chars/s", "ratio")
    print_row("goldspan", round(own))
    rates = {"goldspan in floats": in_floats(tagger, partial(rate, tagger, texts))}
    for name, work in peers(source, layers, given.device, BATCH[kind]).items():
        rates[name] = rate(work, sentences_of(texts))
    for name, other in rates.items():
        print_row(name, round(other), own / other)

    path = scratch("sentence.txt")
    path.write_text(SENTENCE)
    options = ["--model", model, "--device", given.device, "-o", scratch("tagged.jsonl")]
    print_row("Start-up", "CPU s", "wall s")
    print_row("goldspan tag", *timed(*GOLDSPAN, "tag", path, *options)[:2])
    if not QUICK:
        cost = timed(sys.executable, "-c", PEER_START, source, given.device)
        print_row("token-classification pipeline", *cost[:2])


def scores_on(test, tagger):
    trunk, head = encoders_of(tagger)
    with head.sharing_activations(trunk):
        tagged, judged = tagger(test), tagger(test, keep_spans=True)
    polarity = score_polarity(test, judged)
    return score_spans(test, tagged).micro.f1, polarity.three_classes.accuracy if polarity else ""


def rounding(model, given):
    tagger = load(model, device="cpu")
    tests = OTHER_TESTS if tagger.reads("es") else ENGLISH_TESTS
    print_row("F1, and polarity on gold spans", "int8", "float", "int8", "float")
    for name, path in tests.items():
        test = list(islice(read_reviews(data(path)), given.tested))
        both = scores_on(test, tagger), in_floats(tagger, partial(scores_on, test, tagger))
        cells = (cell for pair in zip(*both, strict=True) for cell in pair)
        print_row(f"{name}, {len(test)} records", *(cell and f"{cell:.4f}" for cell in cells))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, rounding)}
    parser = make_parser(__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--model", default="reviews-best", help="a tagger with an encoder")
    parser.add_argument("--device", default="cpu", help="for `speed`: cpu, cuda or mps")
    parser.add_argument("--tested", type=int, metavar="N", help="records to read at most")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    with muted():
        parts[arguments.part](tiny_tagger() if QUICK else arguments.model, arguments)
