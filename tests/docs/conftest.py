"""The small made-up files that the manual's examples name."""

import numpy as np
import pandas as pd
import pytest

import tailorcat

ITEMS, PERSONS = 36, 40


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("samples"), np.random.default_rng(0)
    ids, b = [f"q{n}" for n in range(1, ITEMS + 1)], np.linspace(-2, 2, ITEMS)
    theta = np.linspace(-2, 2, PERSONS)
    people = pd.Index([f"p{n}" for n in range(1, PERSONS + 1)], name="person")

    def answers():
        right = random.random((PERSONS, ITEMS)) < 1 / (1 + np.exp(-1.5 * (theta[:, None] - b)))
        return pd.DataFrame(right.astype(int), people, ids)

    def labels(values):
        return np.array(["A1", "A2", "B1"])[np.digitize(values, [-0.7, 0.7])]

    options = {letter: [f"{letter.lower()} of {id}" for id in ids] for letter in "ABC"}
    questions = pd.DataFrame({"item": ids, "text": [f"What of {id}?" for id in ids], **options, "answer": "A"})
    questions = questions.assign(topic=np.resize(["algebra", "geometry"], ITEMS), difficulty=labels(b))
    questions.to_csv(folder / "questions.csv", index=False)
    questions.assign(irt_a=1.5, irt_b=b).to_csv(folder / "bank.csv", index=False)
    questions[["item", "answer"]].set_axis(["item", "key"], axis=1).to_csv(folder / "key.csv", index=False)
    for name in ("questions.xlsx", "export.xml", "quiz.zip"):
        tailorcat.write_bank(tailorcat.read_bank(folder / "questions.csv"), folder / name)
    for name in ("answers.csv", "next_year.csv", "autumn.csv", "spring.csv"):
        answers().to_csv(folder / name)
    answers().map({1: "A", 0: "B"}.get).to_csv(folder / "chosen.csv")
    answers().assign(level=labels(theta)).to_csv(folder / "known.csv")
    return folder
