"""Whether the default recommends what is liked, and whether its reasons are its causes.

python benchmarks/recommend_reasons.py liking instruments critics movielens toys beauty sample30
python benchmarks/recommend_reasons.py causes instruments critics
"""

from collections import Counter, defaultdict
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from harness import by_mode, make_parser
from harness.interactions import SETS, whole

from goldspan.recommend import make_recommender
from goldspan.recommend.advisor import Advisor
from goldspan.recommend.core.dataset import MentionTable
from goldspan.recommend.methods.blend import model as blend

USERS, PANNED, PER_KIND = 2000, 16, by_mode(20, 1)


def some_users(data, count):
    return np.random.default_rng(0).permutation(len(data.users))[:count]


def liking(data):
    users = some_users(data, USERS)
    top = make_recommender().fit(data).top(users)[0]
    rated = ~np.isnan(data.rating)
    raters, fans = (
        np.bincount(data.item[rows], minlength=len(data.items))
        for rows in (rated, rated & data.liked)
    )
    liked = (raters > 0) & (2 * fans >= raters)
    print(f"  first picks that at least half of the raters like: {liked[top[:, 0]].mean():.1%}")
    print(f"  places lost once panned, with ratings: {places_lost(data, users, top, True):.1%}")
    if np.isnan(data.sentiment).all():
        return
    print(f"  by sentiment, with the ratings unchanged: {places_lost(data, users, top, False):.1%}")
    unrated = data.without_ratings()
    top = make_recommender().fit(unrated).top(users)[0]
    print(f"  by sentiment, with no ratings: {places_lost(unrated, users, top, True):.1%}")
    print(f"  first picks that half like, with no ratings: {liked[top[:, 0]].mean():.1%}")


def places_lost(data, users, top, ratings_too):
    """Make every review of the most recommended items negative, and fit again."""
    items = np.argsort(-np.bincount(top[top >= 0]), kind="stable")[:PANNED]
    rows = np.isin(data.item, items)
    panned = with_polarity(data, rows & ~np.isnan(data.sentiment), -1)
    if ratings_too:
        worst = np.fmin.reduce(data.rating)
        rating = np.where(rows, worst, data.rating)
        liked = data.liked & ~(panned.sentiment < 0 if np.isnan(worst) else rows)
        panned = replace(panned, rating=rating, liked=liked)
    after = make_recommender().fit(panned).top(users)[0]
    return 1 - np.isin(after, items).sum() / np.isin(top, items).sum()


def with_polarity(data, rows, sign):
    score = np.where(rows[data.mentions.row], sign * abs(data.mentions.score), data.mentions.score)
    return replace(
        data,
        sentiment=np.where(rows, sign or np.nan, data.sentiment).astype(np.float32),
        mentions=data.mentions._replace(score=score),
    )


def causes(data):
    """Take away what a reason names, and compute the terms again under the same weights."""
    model = make_recommender().fit(data)
    names = [data.users[user] for user in some_users(data, 200)]
    cases, first = defaultdict(list), Counter()
    for advice in Advisor(model).top_all(names):
        first.update(each.reasons[0].kind for each in advice)
        for each in advice:
            for reason in each.reasons:
                cases[reason.kind].append((advice.user, each.item, reason))
    for kind, found in sorted(cases.items(), key=lambda each: -len(each[1])):
        changes = []
        for at in np.random.default_rng(0).permutation(len(found))[: PER_KIND * (kind != "base")]:
            name, item, reason = found[at]
            user, item = data.user_index[name], data.item_index[item]
            with patch.object(blend, "fit_weights", return_value=model.weights):
                other = make_recommender().fit(without_cause(data, user, item, reason))
            after, before = (standing(each, data, user, item) for each in (other, model))
            changes.append(np.subtract(after, before))
        score, rank = np.reshape(changes, (-1, 2)).T
        print(
            f"  {kind:<11} in {len(found) / first.total():4.0%} of items, first in "
            f"{first[kind] / first.total():4.0%}; of {len(score)} the score falls in "
            f"{np.sum(score < 0)}, the rank in {np.sum(rank > 0)}, and the rank rises in "
            f"{np.sum(rank < 0)}",
            flush=True,
        )


def standing(model, data, user, item):
    """Return the item's score, and how many items above it the user has not reviewed in `data`."""
    scores = model.scores([user])[0]
    return scores[item], np.sum((scores > scores[item]) & (data.seen[[user]].toarray()[0] == 0))


def without_cause(data, user, item, reason):
    own, theirs = data.user == user, data.item == item
    match reason.kind:
        case "item" | "alike":
            return data.take(~(own & (data.item == data.item_index[reason.about])), renumber=False)
        case "aspect":
            kept = ~(
                own[data.mentions.row] & (data.mention_aspect == data.aspects.index(reason.about))
            )
            return replace(data, mentions=MentionTable(*(each[kept] for each in data.mentions)))
        case "text":
            return replace(
                data,
                texts=["." if mine else text for mine, text in zip(own, data.texts, strict=True)],
            )
        case "tag":
            tags = list(data.tags)
            tags[item] = [tag for tag in tags[item] if tag != reason.about]
            return replace(data, tags=tags)
        case "popularity":  # The later half of its reviews were never written.
            return data.take(~(theirs & (data.age <= np.median(data.age[theirs]))), renumber=False)
        case "new":
            time = data.time.copy()
            time[np.flatnonzero(theirs)[data.age[theirs].argmax()]] = np.nanmin(time)
            return replace(data, time=time)
        case "quality":
            return replace(data, rating=np.where(theirs, np.nan, data.rating))
    return with_polarity(data, theirs, 0)


def main():
    parser = make_parser(__doc__)
    parser.add_argument("measure", choices=["liking", "causes"])
    parser.add_argument("names", nargs="+", choices=SETS)
    parser.add_argument("--cache", help="a folder that keeps the spans")
    options = parser.parse_args()
    for name in options.names:
        print(name, flush=True)
        {"liking": liking, "causes": causes}[options.measure](whole(name, options.cache))


if __name__ == "__main__":
    main()
