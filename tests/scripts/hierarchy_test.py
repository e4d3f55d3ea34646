#!/usr/bin/env python3
"""Holds `classify` to each class's defining identities, tried on every element of the syntactic semigroup."""
import itertools
import json
import random
import subprocess
import sys

from expectations import PROGRAM, summarise

CASES = 700
MAX_ELEMENTS = 45
INCLUSIONS = [("finite", "sl"), ("finite", "pt"), ("sl", "tsl"), ("sl", "lt"), ("lt", "ltt"), ("sp", "pt"),
              ("ltt", "star_free"), ("pt", "star_free"), ("tsl", "star_free")]
REPORT = '''
fn tell(L) {
  A = minimize(L, complete: true)
  numbers = {p: i for i, p in enumerate(states(A))}
  C = classify(L, detail: true)
  for name, verdict in items(C) {
    assert(verdict.holds == classify(L)[name])
    if "accepted" in verdict { assert(verdict.accepted in L and verdict.rejected not in L, name) }
    if "k" in verdict and not is_empty(L) {
      fn fits(k) {
        Class = if name == "sl" { sl(k) } else if name == "sp" { sp(k) } else { tsl(k, verdict.tier) }
        learn(L, Class, boolean: true) == L
      }
      if verdict.k <= 4 { assert(fits(verdict.k) and (verdict.k == 1 or not fits(verdict.k - 1)), name) }
    }
  }
  print([[[numbers[q] for _, b, q in arcs(A) if b == a] for a in alphabet(A)], [numbers[p] for p in final(A)],
         [name for name in C if C[name].holds], len(syntactic_monoid(L)),
         [[name, C[name].accepted, C[name].rejected] for name in C if "accepted" in C[name]]])
}
'''


def some_language(rng):
    """Random DFAs are seldom star-free, so most are Boolean combinations of substrings and subsequences."""
    alphabet = rng.choice(["ab", "abc"])

    def atom():
        pieces = ["".join(rng.choices(alphabet, k=rng.choice([1, 1, 2])))
                  for _ in range(rng.choice([1, 1, 2, 3]))]
        gap = rng.choice([".*", ".*", "c*" if "c" in alphabet else "b*"])
        text = rng.choice([".*", ".*", ""]) + gap.join(pieces) + rng.choice([".*", ".*", ""])
        return f'{rng.choice(["", "~"])}regex("{text}", alphabet: "{alphabet}")'

    if rng.random() < 0.6:
        return f" {rng.choice('&|')} ".join(atom() for _ in range(rng.choice([1, 2, 2, 3])))
    count = rng.randint(1, 5)
    arcs = [[p, a, rng.choice([rng.randrange(count), rng.randrange(p, count)])]
            for p in range(count) for a in alphabet if rng.random() < 0.8]
    finals = [p for p in range(count) if rng.random() < 0.5]
    return f'automaton([0], {json.dumps(arcs)}, {finals}, alphabet: "{alphabet}")'


def times(*elements):
    product = elements[0]
    for element in elements[1:]:
        product = tuple(element[state] for state in product)
    return product


def semigroup(letters):
    found = set(letters)
    while more := {times(x, a) for x in found for a in letters} - found:
        found |= more
    return found


def omega(x):
    power = x
    while times(power, power) != power:
        power = times(power, x)
    return power


def classes_by_definition(letters, finals):
    states = range(len(letters[0]))
    identity = tuple(states)
    elements = semigroup(letters)
    monoid = elements | {identity}
    live = {p for p in states if any(x[p] in finals for x in monoid)}
    idempotents = {omega(x) for x in elements}
    between = {(e, f): {times(e, x, f) for x in monoid} for e in idempotents for f in idempotents}
    on_tier = semigroup([a for a in letters if a != identity])
    star_free = all(times(omega(x), x) == omega(x) for x in elements)
    holds = {
        "finite": all(not set(e) & live for e in idempotents),
        "sl": all(len(set(e) & live) <= 1 for e in idempotents),
        "sp": all(x[p] in finals for p in states for a in letters for x in monoid if x[a[p]] in finals),
        "tsl": all(len(set(omega(x)) & live) <= 1 for x in on_tier),
        "lt": all(times(x, x) == x and times(x, y) == times(y, x)
                  for e in idempotents for x in between[e, e] for y in between[e, e]),
        "ltt": star_free and all(times(x, z, y) == times(y, z, x) for (e, f), there in between.items()
                                 for x, y in itertools.combinations(there, 2) for z in between[f, e]),
        "pt": all(times(omega(times(x, y)), x) == omega(times(x, y)) == times(y, omega(times(x, y)))
                  for x in elements for y in elements),
        "star_free": star_free,
    }
    return [name for name in holds if holds[name]], len(monoid)


def looks_alike(name, accepted, rejected):
    """Whether the two words agree in what the class can see at its smallest span."""
    if name == "sp":
        rest = iter(accepted)
        return all(symbol in rest for symbol in rejected)
    if name in ("lt", "ltt"):
        return len({frozenset(zip("#" + word, word + "#")) for word in (accepted, rejected)}) == 1
    return name != "pt" or set(accepted) == set(rejected)


def main():
    rng = random.Random(1)
    languages = [some_language(rng) for _ in range(CASES)]
    script = REPORT + "".join(f"tell({language})\n" for language in languages)
    run = subprocess.run([PROGRAM], input=script, capture_output=True, encoding="utf-8", check=False)
    faults = {"the script": run.stderr if run.returncode else None, "identities": None, "inclusions": None,
              "witnesses": None}
    kinds = set()
    for language, line in zip(languages, run.stdout.splitlines()):
        letters, finals, classes, size, witnesses = json.loads(line)
        if any(lower in classes and upper not in classes for lower, upper in INCLUSIONS):
            faults["inclusions"] = f"{language} is in {classes}"
        if not all(looks_alike(*witness) for witness in witnesses):
            faults["witnesses"] = f"{language} has {witnesses}"
        if size <= MAX_ELEMENTS:
            expected = classes_by_definition([tuple(letter) for letter in letters], finals)
            kinds.add(tuple(classes))
            if (classes, size) != expected:
                faults["identities"] = f"{language}: expected {expected}, got {classes, size}"
    faults["variety"] = None if len(kinds) >= 15 else f"only {len(kinds)} combinations of classes came up"
    return summarise(faults)


if __name__ == "__main__":
    sys.exit(main())
