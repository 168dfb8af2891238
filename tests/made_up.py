"""Banks and answers drawn from known curves."""

import numpy as np

from tailorcat.bank import Bank


def bank(items=60, seed=0, c=0.0, **columns):
    random = np.random.default_rng(seed)
    return Bank.of(items, a=random.lognormal(0.3, 0.3, items), b=random.normal(size=items), c=c, **columns)


def answers(bank, persons, seed=0, mean=0.0, sd=1.0, missing=0.0):
    """(abilities, a persons x items matrix with NaN where not given)."""
    random = np.random.default_rng([seed, 1])
    theta = random.normal(mean, sd, persons)
    c = bank.column("c", 0.0)
    chance = c + (1 - c) / (1 + np.exp(-bank.column("a", 1.0) * (theta[:, None] - bank.column("b"))))
    marks = (random.random(chance.shape) < chance).astype(float)
    marks[random.random(chance.shape) < missing] = np.nan
    return theta, marks


def exam_files(items, persons):
    """responses.csv and topics.csv in the current folder, as the example studies want them."""
    ids = [f"q{item}" for item in range(items)]
    marks = answers(bank(items), persons)[1]
    np.savetxt("responses.csv", marks, fmt="%d", delimiter=",", header=",".join(ids), comments="")
    topics = np.resize(["science"] * 5 + ["practice"] * 3 + ["ethics"] * 2, items)
    np.savetxt("topics.csv", np.column_stack((ids, topics)), fmt="%s", delimiter=",", header="item,topic", comments="")
