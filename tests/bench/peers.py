"""peers.py JOB FILE...: does one job with hmmlearn, scipy or scikit-learn, and prints its seconds and answer.

Reading the files and starting Python are left out of the time.
"""
import json
import sys
import time
from collections import Counter
from typing import Any, Callable

import numpy
from hmmlearn.hmm import CategoricalHMM
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, gmres
from sklearn.linear_model import LogisticRegression

# The timed work, and what turns its result into the answer.
Job = tuple[Callable[[], Any], Callable[[Any], float]]


def read_json(path: str) -> Any:
    with open(path) as file:
        return json.load(file)


def read_hmm_problem(model_path: str, words_path: str) -> tuple[Any, Any, list[int]]:
    model = CategoricalHMM(implementation="scaling", init_params="", n_iter=1)
    for name, matrix in read_json(model_path).items():
        setattr(model, name, numpy.array(matrix))
    model.n_components, model.n_features = model.emissionprob_.shape
    with open(words_path) as file:
        words = [list(map(int, line.split()[1:])) for line in file][1:]
    return model, numpy.concatenate(words).reshape(-1, 1), list(map(len, words))


def forward(model_path: str, words_path: str) -> Job:
    model, symbols, lengths = read_hmm_problem(model_path, words_path)
    return lambda: model.score(symbols, lengths), float


def baum_welch(model_path: str, words_path: str) -> Job:
    model, symbols, lengths = read_hmm_problem(model_path, words_path)
    return lambda: model.fit(symbols, lengths), lambda fitted: float(fitted.transmat_[0, 0])


def read_pfa(path: str) -> tuple[Any, list[Any], Any]:
    saved = read_json(path)
    size = len(saved["states"])
    start, final = numpy.zeros(size), numpy.zeros(size)
    for vector, entries in ((start, saved["start"]), (final, saved["final"])):
        for state, weight in entries:
            vector[int(state)] = weight
    matrices = []
    for symbol in saved["alphabet"]:
        rows, columns, weights = zip(*[(int(p), int(q), w) for p, a, q, w in saved["arcs"] if a == symbol])
        matrices.append(sparse.csr_array((weights, (rows, columns)), shape=(size, size)))
    return start, matrices, final


def inner(left_path: str, right_path: str) -> Job:
    left_start, lefts, left_final = read_pfa(left_path)
    right_start, rights, right_final = read_pfa(right_path)
    shape = (len(left_start), len(right_start))

    def apply(vector: Any) -> Any:
        pairs = vector.reshape(shape)
        return (pairs - sum((right @ (left @ pairs).T).T for left, right in zip(lefts, rights))).ravel()

    def solve() -> Any:
        operator = LinearOperator((shape[0] * shape[1],) * 2, apply, dtype=float)
        return gmres(operator, numpy.outer(left_final, right_final).ravel(), rtol=1e-11, restart=60)[0]

    return solve, lambda pairs: float(left_start @ pairs.reshape(shape) @ right_start)


def fit(words_path: str) -> Job:
    """sl(2) * sp(2) is a logistic regression on the last letter and the set of letters seen."""
    events: Counter[tuple[int, frozenset[int], int]] = Counter()
    with open(words_path) as file:
        for line in file:
            letters = [ord(letter) - ord("a") for letter in line.strip()]
            for place, letter in enumerate([*letters, 26]):
                events[letters[place - 1] if place else 26, frozenset(letters[:place]), letter] += 1
    cells = [(row, column) for row, (last, seen, _) in enumerate(events) for column in (26 + last, *seen)]
    features = sparse.csr_array((numpy.ones(len(cells)), numpy.array(cells, dtype=numpy.int32).T))
    outcomes = numpy.array([event[2] for event in events])
    counts = numpy.array(list(events.values()))

    def nats_a_symbol(model: Any) -> float:
        logs = model.predict_log_proba(features)[numpy.arange(len(outcomes)), outcomes]
        return float(-logs @ counts / counts.sum())

    regression = LogisticRegression(C=numpy.inf, max_iter=1000)
    return lambda: regression.fit(features, outcomes, counts), nats_a_symbol


def main() -> None:
    jobs: dict[str, Callable[..., Job]] = {
        "forward": forward, "baum_welch": baum_welch, "inner": inner, "fit": fit}
    work, answer = jobs[sys.argv[1]](*sys.argv[2:])
    start = time.perf_counter()
    result = work()
    print(time.perf_counter() - start, answer(result))


if __name__ == "__main__":
    main()
