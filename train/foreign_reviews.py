"""Decides when the reviews that are not in English are worth a download."""

from dataclasses import dataclass

from goldspan.corpora.errors import how_to_install
from goldspan.corpora.notes import warn

from .bundled_models import MULTILINGUAL, has_transformers, is_at_hand

# Most large English corpora hold a few reviews in other languages, far fewer than this share.
_LEAST_SHARE = 0.02


@dataclass
class ForeignReviews:
    """Follows a corpus, and says in `are_read` whether its foreign reviews get an encoder.

    They do from the first part of it in which they are common, and always on a machine that has
    `reviews-multilingual` at hand.
    """

    are_read: bool = False
    _largest_part: int = 0

    def add(self, foreign: int, total: int) -> None:
        """Take in a part of the corpus: `total` reviews, of which so many are `foreign`."""
        # A corpus's last part may be so short that one review is a large share of it.
        self._largest_part = max(self._largest_part, total)
        if foreign and not self.are_read:
            common = foreign >= _LEAST_SHARE * self._largest_part
            self.are_read = common or is_at_hand(MULTILINGUAL)


def warn_of_too_few(outcome: str) -> None:
    """Say the `outcome` for foreign reviews that are not read, and how to have them read."""
    remedy = f"goldspan doctor --download {MULTILINGUAL}"
    remedy = f"Run: {remedy}" if has_transformers() else f"{how_to_install('encoders')}; {remedy}"
    warn(
        f"The few reviews that are not in English {outcome}, since their model is a large "
        f"download. To have them read from now on, fetch it. {remedy}"
    )
