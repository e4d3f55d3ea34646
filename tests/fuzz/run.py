#!/usr/bin/env python3
"""Fuzzes the language, regex and every file reader. Run it in a build folder that was configured with

    CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

With no options, every target gets a short run, on the same inputs each time. With --seconds, libFuzzer
searches by coverage. Work and findings go to fuzzing/ in that folder.
"""
import argparse
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]
BUILD = Path.cwd()
WORK = BUILD / "fuzzing"
TARGETS = ["language", *re.findall(r"^  (\w+): ", (HERE / "targets.pfa").read_text(encoding="utf-8"), re.M)]
LONGEST = 1500
MUTANTS = 2500
STACK = 128 << 20


def scripts():
    paths = sorted([*TOP.glob("tests/scripts/**/*.pfa"), *TOP.glob("examples/lessons/*.pfa")])
    return [path.read_text(encoding="utf-8") for path in paths]


def strings(pattern):
    """The strings of our scripts that follow the pattern. Nearly all of them are spelt as in JSON."""
    for script in scripts():
        for raw, quoted in re.findall(pattern + r'(?:"""(.*?)"""|("(?:[^"\\\n]|\\.)*"))', script, re.S):
            try:
                yield raw or json.loads(quoted)
            except ValueError:
                continue


def language_seeds():
    texts = re.findall(r"```pfa\n(.*?)```", (TOP / "docs/builtins.md").read_text(encoding="utf-8"), re.S)
    texts += [part for script in scripts() for part in script.split("\n\n")]
    return [re.sub(r" *#.*", "", text).encode() for text in texts]


def language_words():
    """What the fuzzer would not hit on by chance: names of functions and options, and extreme values."""
    names = re.findall(r"\b[a-z_0-9]+[(:]", (TOP / "docs/builtins.md").read_text(encoding="utf-8"))
    values = ["nil", "inf", "[]", "{}", "''", "-1", "1e-400", "2^31", "2^63", "1e18", "explain ", "regex('')"]
    return sorted({*names, *values})


def file_seeds():
    folder = fresh_folder(WORK / "saved")
    subprocess.run([BUILD / "pfa", "--quiet", HERE / "seeds.pfa"], cwd=folder, check=True)
    paths = sorted([*folder.iterdir(), *TOP.glob("tests/scripts/formats/data/version1/*")])
    return [path.read_bytes() for path in paths] + [text.encode() for text in strings("") if "\n" in text]


def mutants(seeds):
    """libFuzzer's own choices depend on addresses and on timing, so the short run brings its inputs along."""
    rng = random.Random(1)

    def pieces():
        return re.findall(rb"\w+|.", rng.choice(seeds), re.S)

    for _ in range(MUTANTS):
        parts, other = pieces(), pieces()
        for _ in range(rng.randint(1, 3)):
            place, start = rng.randint(0, len(parts)), rng.randint(0, len(other))
            new = rng.choice([[], [rng.randbytes(1)], other[start:start + 1], other[start:start + 8],
                              parts[place:place + 8] * 2])
            parts[place:place + rng.choice([0, 1, 1, 4])] = new
        yield b"".join(parts)[:LONGEST]


def write_inputs(folder, inputs):
    fresh_folder(folder)
    for number, data in enumerate(inputs):
        (folder / f"{number:04}").write_bytes(data)


def fresh_folder(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def prepare():
    subprocess.run(["make", "-s", "pfa", "tests/fuzz/fuzzer"], check=True, stdout=subprocess.DEVNULL)
    regexes = [text.encode() for text in strings(r"regex\(")]
    for name, seeds in (("language", language_seeds()), ("regex", regexes), ("files", file_seeds())):
        seeds = sorted({seed for seed in seeds if len(seed) <= LONGEST})
        write_inputs(WORK / "seeds" / name, seeds)
        write_inputs(WORK / "mutants" / name, mutants(seeds))
    (WORK / "language.words").write_text("".join(f'"{word}"\n' for word in language_words()))
    folder = fresh_folder(WORK / "scratch")
    shutil.copy(HERE / "targets.pfa", folder)
    (folder / "table.syms").write_text("<eps> 0\na 1\nb 2\n7 3\n")
    (folder / "arcs.att").write_text("0 1 1 1\n1 0 2 2\n1\n")
    for name in ("input.csv", "input.train"):
        (folder / name).symlink_to("input")


def fuzz(target, arguments, seconds):
    """Runs the fuzzer, which keeps its own time, and tells whether it found nothing."""
    command = [BUILD / "tests/fuzz/fuzzer", "-timeout=0", "-detect_leaks=0", "-print_final_stats=1",
               f"-max_len={LONGEST}", f"-artifact_prefix={WORK}/{target}-", *arguments]
    options = {"FUZZ_TARGET": target, "ASAN_OPTIONS": "handle_abort=1:quarantine_size_mb=32",
               "UBSAN_OPTIONS": "print_stacktrace=1"}
    limit = ["prlimit", f"--cpu={seconds}:"] if seconds else []
    folder = WORK / "scratch"
    if target == "language":
        folder = fresh_folder(WORK / "empty")
        command.append(f"-dict={WORK}/language.words")
    before = sum(os.times()[2:4])
    run = subprocess.run(limit + command, cwd=folder, env=os.environ | options, check=False,
                         stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
    if target == "language" and any(folder.iterdir()):
        sys.exit(f"a script in safe mode wrote to {folder}")
    executions = "".join(re.findall(r"number_of_executed_units: (\d+)", run.stderr))
    edges = "".join(re.findall(r"cov: (\d+)", run.stderr)[-1:])
    if run.returncode != 0:
        print(re.split(r"\n#\d+\t.*", run.stderr)[-1])
    elif "8-bit counters" not in run.stderr:
        sys.exit("libFuzzer sees no coverage, so it would only try inputs at random")
    print(f"{target:10} {sum(os.times()[2:4]) - before:6.1f} s of CPU {executions:>9} executions",
          f"{edges:>6} edges", "FINDING" if run.returncode != 0 else "", flush=True)
    return run.returncode == 0


def arguments_for(target, options):
    if options.input:
        return [options.input.resolve()]
    name = target if target in ("language", "regex") else "files"
    if not options.seconds:
        return ["-runs=0", WORK / "mutants" / name, WORK / "seeds" / name]
    (WORK / "corpus" / target).mkdir(parents=True, exist_ok=True)
    return [WORK / "corpus" / target, WORK / "seeds" / name]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, help="the CPU time for each target, which keeps its corpus")
    parser.add_argument("--input", type=Path, help="only run this file, such as a finding")
    options = parser.parse_args()
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (STACK if most < 0 else min(STACK, most), most))
    prepare()
    results = [fuzz(target, arguments_for(target, options), options.seconds) for target in options.targets]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
