"""Who answers which review, and which of those tasks are blind."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

_MAX_SWAPS = 300_000


def assign(lengths: Sequence[int], people: int, overlap: int, seed: int) -> list[list[int]]:
    """Give each review `overlap` people. Loads differ by one review at most.

    Long reviews are dealt first, which evens the amount of reading, and each goes to the people
    who have met least, which spreads the pairs.
    """
    generator = random.Random(seed)
    loads, reading = [0] * people, [0] * people
    met = [[0] * people for _ in range(people)]
    panels: list[list[int]] = [[] for _ in lengths]
    for review in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        panel = panels[review]
        free, familiarity = generator.sample(range(people), people), [0] * people
        for _ in range(overlap):
            person = min(free, key=lambda one: (loads[one], familiarity[one], reading[one]))
            free.remove(person)
            panel.append(person)
            familiarity = [sum(pair) for pair in zip(familiarity, met[person], strict=True)]
        for person in panel:
            loads[person] += 1
            reading[person] += lengths[review]
            for other in panel:
                met[person][other] += 1
    if len(panels) * overlap * (overlap - 1) >= people * (people - 1):
        _introduce_strangers(panels, met, generator)
    return panels


def count_strangers(panels: Sequence[Sequence[int]], people: int) -> int:
    """How many pairs of people share no review."""
    pairs = {pair for panel in panels for pair in combinations(sorted(panel), 2)}
    return people * (people - 1) // 2 - len(pairs)


def choose_blind(queues: Sequence[Sequence[str]], share: float, seed: int) -> list[list[str]]:
    """Spread blind tasks evenly over people and reviews.

    A review then has both blind and pre-filled answers, so that a difference between the two
    is not one between reviews.
    """
    generator = random.Random(seed)
    times_blind: Counter[str] = Counter()
    blind, tasks = [], 0
    for queue in queues:
        quota = round(share * (tasks + len(queue))) - round(share * tasks)
        tasks += len(queue)
        chosen = sorted(generator.sample(queue, len(queue)), key=times_blind.__getitem__)[:quota]
        times_blind.update(chosen)
        blind.append(sorted(chosen))
    return blind


def _introduce_strangers(
    panels: list[list[int]], met: list[list[int]], generator: random.Random
) -> None:
    """Swap people between reviews, which keeps their loads, until every pair has met."""

    def move(panel: list[int], leaver: int, joiner: int) -> int:
        change = 0
        panel.remove(leaver)
        for other in panel:
            met[leaver][other] = met[other][leaver] = met[leaver][other] - 1
            met[joiner][other] = met[other][joiner] = met[joiner][other] + 1
            change += (met[leaver][other] == 0) - (met[joiner][other] == 1)
        panel.append(joiner)
        return change

    strangers = count_strangers(panels, len(met))
    for _ in range(_MAX_SWAPS):
        if not strangers:
            return
        first, second = generator.choices(panels, k=2)
        one, two = generator.choice(first), generator.choice(second)
        if one in second or two in first:
            continue
        change = move(first, one, two) + move(second, two, one)
        # A rare step back gets the search out of dead ends.
        if change <= 0 or (change == 1 and generator.random() < 0.002):
            strangers += change
        else:
            move(second, one, two)
            move(first, two, one)
