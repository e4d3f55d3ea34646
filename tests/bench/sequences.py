#!/usr/bin/env python3
"""sequences.py [SET...]: held-out perplexity on real sequences, of our learners and of an LSTM.

Each runs once, on one thread. $PEER_PYTHON is a Python with PyTorch, and $PFA_DATA a folder of public data,
which adds the sets that corpora.py reads from it.
"""
import os
import shutil
import sys
import tempfile
from pathlib import Path

import corpora
from bench import HERE, PEER_PYTHON, Side, pfa, self_timed


def cell(side: Side) -> str:
    result = side()
    return f"{result.answer:.4g} in {result.seconds:.0f} s"


def row(name: str, train: str, test: str) -> list[str]:
    setup = f'D = load("{train}");  T = load("{test}", format: "pautomac")'
    ngram = pfa(setup, "min([perplexity(learn(D, ngram(n)), T) for n in range(2, 21)])")
    learners = (pfa(setup, work, "perplexity(result, T)") for work in ("learn(D, gated: false)", "learn(D)"))
    lstm = self_timed([PEER_PYTHON, str(HERE / "lstm.py"), train, test])
    count, symbols = map(int, Path(train).read_text().split()[:2])
    return [name, f"{count:,}", str(symbols), f"{ngram().answer:.4g}", *map(cell, learners),
            cell(lstm) if shutil.which(PEER_PYTHON) else "skipped"]


def main() -> None:
    sources = corpora.sources(Path(os.environ["PFA_DATA"]).resolve() if "PFA_DATA" in os.environ else None)
    if not set(sys.argv[1:]) <= set(sources):
        sys.exit(f"the sets are {', '.join(sources)}")
    print("| Set | Sequences | Symbols | Best `ngram` | `gated: false` | `learn(D)` | LSTM |")
    print("| --- |" + " ---: |" * 6)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or sources:
            print("|", " | ".join(row(name, *corpora.write(name, *sources[name]))), "|", flush=True)


if __name__ == "__main__":
    main()
