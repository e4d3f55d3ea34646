#!/usr/bin/env python3
"""Trains a small LSTM on a PFA's words, holds it to that PFA's exact entropy and surprisals, and distils
it back.

It needs PyTorch and the package pfa. It takes under a minute.
"""
import math

import pfa
import torch

SYMBOLS = "abc"
END = len(SYMBOLS)  # The start of a word as an input, and its end as an output.
PADDING = -100

# Between an a and the next c, every b is rare.
Source = pfa.evaluate("""pfa {
  start free
  free -a-> held : 0.3;  free -b-> free : 0.55;  final free : 0.15
  held -a-> held : 0.5;  held -b-> held : 0.1;  held -c-> free : 0.4
}""")


class Network(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(END + 1, 8)
        self.lstm = torch.nn.LSTM(8, 16, batch_first=True)
        self.output = torch.nn.Linear(16, END + 1)

    def surprisals(self, words: list[str]) -> torch.Tensor:
        """A row for each word: the surprisal of each symbol and of the end, and then zeros."""
        def padded(rows: list[list[int]], filling: int) -> torch.Tensor:
            return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, filling)

        numbers = [[SYMBOLS.index(symbol) for symbol in word] for word in words]
        hidden, _ = self.lstm(self.embedding(padded([[END, *row] for row in numbers], END)))
        targets = padded([[*row, END] for row in numbers], PADDING)
        return torch.nn.functional.cross_entropy(self.output(hidden).transpose(1, 2), targets,
                                                 reduction="none")

    def generate(self, count: int) -> list[str]:
        words, ended = [""] * count, [False] * count
        last, state = torch.full((count, 1), END), None
        while not all(ended):
            hidden, state = self.lstm(self.embedding(last), state)
            last = torch.multinomial(self.output(hidden[:, 0]).softmax(1), 1)
            for i, number in enumerate(last[:, 0].tolist()):
                ended[i] = ended[i] or number == END
                words[i] += "" if ended[i] else SYMBOLS[number]
        return words


def draw_words(count: int, seed: int) -> list[str]:
    return [str(word) for word in pfa.generate(Source, count, seed=seed)]


torch.manual_seed(1)
torch.set_num_threads(1)
network = Network()
STEPS = 500
optimiser = torch.optim.Adam(network.parameters(), 0.02)
schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, STEPS)
for step in range(STEPS):
    optimiser.zero_grad()
    network.surprisals(draw_words(64, step)).sum(1).mean().backward()
    optimiser.step()
    schedule.step()

with torch.no_grad():
    # A PFA's entropy is known exactly, so what the network has left to learn is too.
    test = draw_words(4000, STEPS)
    theirs = network.surprisals(test)
    truth = pfa.surprisal(Source, test)
    excess = (theirs.sum().item() - sum(map(sum, truth))) / len(test)
    entropy = pfa.entropy(Source)
    print(f"The source has an entropy of {entropy:.3f} nats a word, and the network needs {excess:.3f} more.")
    steps = [x for row, own in zip(theirs.tolist(), truth) for x in row[:len(own)]]
    correlation = pfa.pearson(steps, [x for row in truth for x in row], detail=True)
    print("Its surprisals correlate with the true ones by",
          "{value:.4f} ({low:.4f} to {high:.4f}).".format(**correlation))
    assert abs(excess) < 0.01 * entropy and correlation["low"] > 0.99

    # State merging on the network's own words gives an automaton to read.
    Distilled = pfa.learn(network.generate(20000), pfa.alergia())

print(f"Distilled, it has {len(pfa.states(Distilled))} states:\n{pfa.str(Distilled)}")
divergence = pfa.kl(Source, Distilled)
print(f"That is {divergence:.4f} nats from the source.")
assert math.isfinite(divergence) and divergence < 0.01 * entropy
