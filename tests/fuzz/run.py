#!/usr/bin/env python3
"""Fuzzes the language, regex and every file reader. Run it in a build folder that was configured with

    CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

With no options, every target gets a short seeded run. Work and findings go to fuzzing/ in that folder.
"""
import argparse
import json
import os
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
SHORT_RUNS = 2500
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


def file_seeds():
    folder = fresh_folder(WORK / "saved")
    subprocess.run([BUILD / "pfa", "--quiet", HERE / "seeds.pfa"], cwd=folder, check=True)
    paths = sorted([*folder.iterdir(), *TOP.glob("tests/scripts/formats/data/version1/*")])
    return [path.read_bytes() for path in paths] + [text.encode() for text in strings("") if "\n" in text]


def fresh_folder(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def prepare():
    subprocess.run(["make", "-s", "pfa", "tests/fuzz/fuzzer"], check=True, stdout=subprocess.DEVNULL)
    regexes = [text.encode() for text in strings(r"regex\(")]
    for name, seeds in (("language", language_seeds()), ("regex", regexes), ("files", file_seeds())):
        folder = fresh_folder(WORK / "seeds" / name)
        for number, seed in enumerate(sorted({seed for seed in seeds if len(seed) <= LONGEST})):
            (folder / f"{number:04}").write_bytes(seed)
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
    folder = fresh_folder(WORK / "empty") if target == "language" else WORK / "scratch"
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
    seeds = WORK / "seeds" / (target if target in ("language", "regex") else "files")
    if options.seconds:
        (WORK / "corpus" / target).mkdir(parents=True, exist_ok=True)
        return [WORK / "corpus" / target, seeds]
    # Comparisons would bring addresses into the inputs, and those differ from run to run.
    return ["-seed=1", f"-runs={SHORT_RUNS}", "-use_cmp=0", "-reload=0", fresh_folder(WORK / "short"), seeds]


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
