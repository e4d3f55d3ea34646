"""The inputs of the benchmarks: seeded, and written into the working folder."""
import itertools
import json
import math
import random
import re
from functools import cache
from pathlib import Path

WORD_LIST = Path("/usr/share/dict/american-english")
HMM_SYMBOLS = 16
PFA_SYMBOLS = "abcd"


def distribution(rng: random.Random, size: int, total: float = 1) -> list[float]:
    weights = [rng.expovariate(1) for _ in range(size)]
    scale = total / sum(weights)
    return [weight * scale for weight in weights]


def written(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


@cache
def dense_hmm(states: int) -> str:
    rng = random.Random(states)
    return written(f"hmm{states}.json", json.dumps({
        "startprob_": distribution(rng, states),
        "transmat_": [distribution(rng, states) for _ in range(states)],
        "emissionprob_": [distribution(rng, HMM_SYMBOLS) for _ in range(states)]}))


@cache
def random_words(count: int, mean_length: int) -> str:
    rng = random.Random(count)
    lengths = [mean_length] if count == 1 else [rng.randint(1, 2 * mean_length - 1) for _ in range(count)]
    lines = (" ".join(map(str, [size, *rng.choices(range(HMM_SYMBOLS), k=size)])) for size in lengths)
    return written(f"words{count}.train", f"{count} {HMM_SYMBOLS}\n" + "\n".join(lines) + "\n")


@cache
def cyclic_pfa(seed: int, states: int, skewed: bool) -> str:
    """Three successors a symbol, in NAME.json and NAME.att. If skewed, it stops with 0.001; `a` has 99.9%."""
    rng = random.Random(seed)
    stop = 0.001 if skewed else 0.05
    arcs = []
    for state in range(states):
        shares = [0.999, *distribution(rng, 3, 0.001)] if skewed else distribution(rng, 4)
        for symbol, share in zip(PFA_SYMBOLS, shares):
            successors = zip(rng.sample(range(states), 3), distribution(rng, 3, share * (1 - stop)))
            arcs += [(str(state), symbol, str(target), weight) for target, weight in successors]
    name = f"pfa{seed}-{states}-{skewed}"
    names = list(map(str, range(states)))
    written(f"{name}.json", json.dumps({
        "format": "pfa", "version": 1, "kind": "pfa", "exact": False, "alphabet": list(PFA_SYMBOLS),
        "states": names, "start": [["0", 1.0]], "arcs": arcs, "final": [[state, stop] for state in names]}))
    lines = [f"{p} {q} {PFA_SYMBOLS.index(a) + 1} {-math.log(weight)}" for p, a, q, weight in arcs]
    written(f"{name}.att", "\n".join(lines + [f"{state} {-math.log(stop)}" for state in names]) + "\n")
    return name


@cache
def lower_case_words() -> str:
    words = re.findall(r"^[a-z]+$", WORD_LIST.read_text(), re.MULTILINE)
    return written("lower.words", "\n".join(words) + "\n")


def random_transducer(seed: int, states: int) -> str:
    """In OpenFst's text, over 8 symbols, with 10 arcs from each state."""
    rng = random.Random(seed)
    name = f"transducer{seed}.att"
    lines = [f"{p} {rng.randrange(states)} {1 + a % 8} {rng.randint(1, 8)} {rng.uniform(2, 4):.4f}"
             for p in range(states) for a in range(10)]
    Path(name).write_text("\n".join(lines + [f"{p} 1.5" for p in range(0, states, 3)]) + "\n")
    return name


VOWEL = "[aeiou]"

# From spelling towards sound: from, to, left and right.
CASCADE = [("ph", "f", "", ""), ("k", "", "#", "n"), ("w", "", "#", "r"), ("c", "s", "", "[eiy]"),
           ("ck", "k", "", ""), ("c", "k", "", "[aoulr]"), ("qu", "kw", "", ""), ("x", "ks", "", ""),
           ("gh", "", "i", "t"), ("b", "", "m", "#"), ("s", "z", VOWEL, VOWEL), ("e", "", "[^e]", "#"),
           ("ee", "i", "", ""), ("oo", "u", "", ""), ("y", "i", "", "#"), ("t", "d", VOWEL, VOWEL),
           ("n", "m", "", "[pb]"), ("l", "", "l", ""), ("s", "z", "[bdg]", "#"), ("g", "", "n", "#")]


def in_foma(source: str, target: str, left: str, right: str) -> str:
    def spelled(part: str) -> str:
        if part.startswith("["):
            return f"\\{part[2]}" if part[1] == "^" else f"[{'|'.join(part[1:-1])}]"
        return ".#." if part == "#" else " ".join(part)
    context = f" || {spelled(left)} _ {spelled(right)}" if left or right else ""
    return f"[{spelled(source)} -> {spelled(target) or 0}{context}]"


def sentences(words: int) -> str:
    """A text with a vocabulary of 50,000 by Zipf's law, in which half of the words follow from the one or
    two before."""
    rng = random.Random(1)
    vocabulary = Path(lower_case_words()).read_text().split()[:50000]
    rng.shuffle(vocabulary)
    drawn = rng.choices(range(50000),
                        cum_weights=list(itertools.accumulate(1 / (1 + i) for i in range(50000))), k=words)
    for i in range(2, words):
        if (luck := rng.random()) < 0.5:
            drawn[i] = (7 * drawn[i - 1] + (drawn[i - 2] % 5 if luck < 0.2
                                            else 0) + int(luck * 6)) % (100 + drawn[i - 1])
    lines, start = [], 0
    while start < words:
        length = rng.randint(5, 35)
        lines.append(" ".join(vocabulary[number % 50000] for number in drawn[start:start + length]))
        start += length
    name = f"sentences{words}.txt"
    Path(name).write_text("\n".join(lines) + "\n")
    return name
