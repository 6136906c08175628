"""Classifies with one encoder: its tuned top layers, blended with probes of its frozen ones."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from goldspan.corpora.notes import note_step
from goldspan.nets.loop import Epoch, Schedule, fit
from goldspan.train.sentiment.arrays import Arrays, load_arrays, save_arrays
from goldspan.train.sentiment.method import NO_CLASS, Examples, Floats, Predictions, Run, Task
from goldspan.train.sentiment.stacked.stacking import (
    affine,
    apply_stack,
    favour_rare,
    fit_stack,
    softmax,
)
from goldspan.train.sentiment.stacked.targets import FoldTargets
from goldspan.train.sentiment.stacked.views import fit_ridge

from .review_encoder import Digests, ReviewEncoder

_BATCH, _HEAD_RATE = 16, 1e-3
# For each of a digest's summaries, and for each of its standardised numbers.
_PROBE_PENALTIES = (3.0, 1.0)
_ENCODER = "encoder"


class EncoderClassifier(nn.Module):
    """Blends linear probes, which are steadier on few reviews, with tuned layers.

    The dev part decides their shares.
    """

    _learned: Arrays

    def __init__(self, encoder: ReviewEncoder, task: Task) -> None:
        super().__init__()
        self.encoder, self.task = encoder, task
        self.dropout, self.head = nn.Dropout(0.1), nn.Linear(2 * encoder.width, len(task.classes))
        for weights in self.head.parameters():
            nn.init.zeros_(weights)

    def forward(self, states: Tensor) -> Tensor:
        """Return the tuned layers' logits for the states of some digests."""
        top = self.encoder.finish(states)
        read = torch.cat([top.mean(1), top[:, self.encoder.mask_place]], 1)
        logits: Tensor = self.head(self.dropout(read))
        return logits

    def fit(
        self,
        digests: Digests,
        hints: Floats,
        examples: Examples,
        in_dev: NDArray[np.bool_],
        targets: FoldTargets,
        schedule: Schedule,
        run: Run,
    ) -> None:
        """Fit the probes, tune the top layers, and choose the blend.

        `hints` are other models' held-out scores, with any number of columns.
        """
        self._learned, scores = {}, [hints]
        for number, penalty in enumerate(_PROBE_PENALTIES):
            features = digests.summaries[:, number].numpy()
            centre, spread = features.mean(0), features.std(0) + 1e-4
            weights, held_out = fit_ridge(
                (features - centre) / spread, targets, penalty * self.encoder.width
            )
            slopes = weights[:-1].astype(float) / spread[:, None]
            self._learned[f"probe/{number}"] = np.vstack([slopes, weights[-1] - centre @ slopes])
            scores.append(held_out.astype(float))
        stacked, labels = np.hstack(scores), examples.labels
        self._learned |= fit_stack(stacked, examples, self.task, 1.0, balance=False)
        probed, classed = affine(stacked, self._learned["classes"]), labels != NO_CLASS
        self._learned["shift"] = favour_rare(probed[classed], labels[classed])

        train, dev = np.flatnonzero(classed & ~in_dev), np.flatnonzero(classed & in_dev)
        self._tune(digests.states, labels, train, dev, schedule, run)
        tuned = self._logits(digests.states[dev])

        def fitness(share: float) -> float:
            return _mean_log_likelihood(share * tuned + (1 - share) * probed[dev], labels[dev])

        self._learned["tuned_share"] = np.array([max(np.linspace(0.1, 0.9, 9), key=fitness)])

    def predict(self, digests: Digests, hints: Floats) -> Predictions:
        """Predict from the reviews' digests and the other models' scores for them."""
        learned, summaries = self._learned, digests.summaries.double().numpy()
        probes = [affine(summaries[:, n], learned[f"probe/{n}"]) for n in range(summaries.shape[1])]
        stacked, share = np.hstack([hints, *probes]), learned["tuned_share"]
        logits = share * self._logits(digests.states)
        logits += (1 - share) * affine(stacked, learned["classes"])
        return Predictions(
            softmax(logits + learned["shift"]), apply_stack(stacked, learned).ratings
        )

    def save(self, folder: Path) -> None:
        """Write the encoder and all learned weights into `folder`."""
        self.encoder.save(folder / _ENCODER)
        head = {f"head/{name}": each.cpu().numpy() for name, each in self.head.state_dict().items()}
        save_arrays(folder, self._learned | head)

    @classmethod
    def load(
        cls, folder: Path, task: Task, layers: int, tuned: int, pieces: int
    ) -> "EncoderClassifier":
        """Read what `save` wrote, with the sizes that it was trained with."""
        if not (folder / _ENCODER).is_dir():  # Or its name would be looked up on the hub.
            raise FileNotFoundError(f"it has no folder {folder.name}/{_ENCODER}")
        classifier = cls(ReviewEncoder(folder / _ENCODER, layers, tuned, pieces, whole=True), task)
        classifier._learned = learned = load_arrays(folder)
        head = {name: torch.tensor(learned.pop(f"head/{name}")) for name in ("weight", "bias")}
        classifier.head.load_state_dict(head)
        return classifier.eval()

    def _tune(
        self,
        states: Tensor,
        labels: NDArray[np.intp],
        train: NDArray[np.intp],
        dev: NDArray[np.intp],
        schedule: Schedule,
        run: Run,
    ) -> None:
        self.encoder.rate_share = schedule.learning_rate / _HEAD_RATE
        wanted = torch.as_tensor(labels, device=self.head.weight.device)

        def report(epoch: Epoch) -> None:
            note_step(f"Epoch {epoch.number}: loss {epoch.loss:.3f}, on dev {-epoch.dev_score:.3f}")

        fit(
            self,
            lambda rng: np.array_split(rng.permutation(train), -(-len(train) // _BATCH)),
            lambda rows: nn.functional.cross_entropy(self(states[rows]), wanted[rows]),
            lambda: _mean_log_likelihood(self._logits(states[dev]), labels[dev]),
            replace(schedule, learning_rate=_HEAD_RATE),
            report,
        )

    @torch.no_grad()
    def _logits(self, states: Tensor) -> Floats:
        return torch.cat([self(part) for part in states.split(64)]).cpu().double().numpy()


def _mean_log_likelihood(logits: Floats, labels: NDArray[np.intp]) -> float:
    return float(np.log(softmax(logits)[np.arange(len(labels)), labels] + 1e-9).mean())
