"""lstm.py TRAIN TEST: trains one LSTM layer of 256 units, and prints its seconds and test perplexity.

A tenth of the training file decides when the rate is halved, and which pass is kept.
"""
import copy
import math
import random
import sys
import time
from pathlib import Path
from typing import Any

import torch

EMBEDDING, UNITS, DROPOUT, BATCH, RATE = 64, 256, 0.25, 32, 0.004
MAX_SECONDS, MAX_HALVINGS = 180, 5
PADDING = -100  # What cross_entropy ignores.


def read(path: str) -> tuple[list[list[int]], int]:
    head, *lines = Path(path).read_text().splitlines()
    return [[int(field) for field in line.split()[1:]] for line in lines], int(head.split()[1])


def batches(words: list[list[int]], boundary: int) -> list[tuple[Any, Any]]:
    """Words of about one length go together, which saves padding."""
    def padded(rows: list[list[int]], filler: int) -> Any:
        return torch.tensor([row + [filler] * (len(rows[-1]) - len(row)) for row in rows])
    words = random.sample(words, len(words))
    groups = []
    for first in range(0, len(words), 8 * BATCH):
        pool = sorted(words[first:first + 8 * BATCH], key=len)
        groups += [pool[at:at + BATCH] for at in range(0, len(pool), BATCH)]
    random.shuffle(groups)
    return [(padded([[boundary, *word] for word in group], boundary),
             padded([[*word, boundary] for word in group], PADDING)) for group in groups]


def loss(network: Any, inputs: Any, targets: Any) -> Any:
    embed, lstm, drop, emit = network
    logits = emit(drop(lstm(embed(inputs))[0]))
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")


def perplexity(network: Any, words: list[list[int]], boundary: int) -> float:
    network.eval()
    with torch.no_grad():
        total = sum(float(loss(network, *batch)) for batch in batches(words, boundary))
    return math.exp(total / sum(len(word) + 1 for word in words))


def train(words: list[list[int]], boundary: int) -> Any:
    held, words = words[:len(words) // 10], words[len(words) // 10:]
    network = torch.nn.ModuleList([
        torch.nn.Embedding(boundary + 1, EMBEDDING), torch.nn.LSTM(EMBEDDING, UNITS, batch_first=True),
        torch.nn.Dropout(DROPOUT), torch.nn.Linear(UNITS, boundary + 1)])
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05)
    best, least, halvings, start = network, math.inf, 0, time.process_time()
    while halvings < MAX_HALVINGS and time.process_time() - start < MAX_SECONDS:
        network.train()
        for batch in batches(words, boundary):
            optimiser.zero_grad()
            (loss(network, *batch) / BATCH).backward()
            optimiser.step()
        score = perplexity(network, held, boundary)
        # The rate also falls as the time runs out.
        if score > 0.998 * least or time.process_time() - start > 0.6 * MAX_SECONDS:
            halvings += 1
            optimiser.param_groups[0]["lr"] /= 2
        if score < least:
            best, least = copy.deepcopy(network), score
    return best


def main() -> None:
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    words, symbols = read(sys.argv[1])
    start = time.perf_counter()
    network = train(words, symbols)
    print(time.perf_counter() - start, perplexity(network, read(sys.argv[2])[0], symbols))


if __name__ == "__main__":
    main()
