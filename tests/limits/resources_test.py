#!/usr/bin/env python3
"""Explosions, and a system that refuses memory, threads or processes: each ends in an error or an answer."""
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "front"))
from checks import PROGRAM, run_tests  # noqa: E402

# The sanitizers reserve terabytes of addresses and start a thread of their own.
IS_SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()
SECONDS_ALLOWED = 600
NOBODY = 65534

MACHINES = """
fn sparse(n, seed, exact: false) { random_pfa(n, 4, density: 3 / n, seed: seed, exact: exact) }
fn dpfa(n, seed) { random_pfa(n, 4, deterministic: true, seed: seed) }
"""
LONG_SOLVE = "mass(sparse(40, 1, exact: true) & sparse(40, 2, exact: true))"
SHORT_SOLVE = "float(mass(sparse(17, 1, exact: true) & sparse(17, 2, exact: true)))"


def run(code, *options, limits=None, program=PROGRAM, **settings):
    def restrict():
        for kind, value in (limits or {}).items():
            resource.setrlimit(kind, (value, value))
    return subprocess.run([program, "--quiet", *options, "-e", MACHINES + code], capture_output=True,
                          text=True, timeout=SECONDS_ALLOWED, preexec_fn=restrict, **settings)


def check_caught(cases, *options, **settings):
    """Each expression must fail with its message, in one process that then goes on."""
    lines = [f'print(split(try(fn() {{ {code}; 0 }}).error, "\\n")[0])' for code, _ in cases]
    done = run("\n".join(["kept = 3 ^ 100", *lines, "kept / 3 ^ 99"]), *options, **settings)
    printed = done.stdout.splitlines()
    assert done.returncode == 0 and printed[len(cases):] == ["3"], done
    for (code, message), line in zip(cases, printed):
        assert message in line, (code, line)


def test_constructions_stop_at_the_state_limit(folder):
    check_caught([(code, "more than 30000") for code in (
        'determinize(regex("[ab]*a[ab]{30}"))',
        'minimize(regex("[a-z]*a[a-z]{70}"))',
        '~regex("[ab]*a[ab]{100}")',
        'random_dfa(50, "ab", seed: 1) - regex("[ab]*a[ab]{40}")',
        "random_dfa(900, 4, seed: 1) & random_dfa(900, 4, seed: 2)",
        "sparse(900, 1) & sparse(900, 2)",
        'expand(sp(3, alphabet: "abcdefghij"))',
        "mass(sparse(90, 1) * sparse(90, 2) * sparse(90, 3))",
        "l2(dpfa(900, 1) * dpfa(900, 2), dpfa(2, 3))",
        'words(regex("[a-z]*"), 12)',
    )], "--max-states", "30000")


def test_work_that_would_take_too_long_is_refused(folder):
    check_caught([
        ("to_regex(random_dfa(300, 4, seed: 1))", "regex of this acceptor"),
        ("mass(sparse(100, 1, exact: true) & sparse(100, 2, exact: true))", "would take too long"),
        ("reduce(sparse(20000, 1, exact: true))", "too large for linear algebra"),
        ("lengths(sparse(5, 1, exact: true), 1000000)", "an exact answer would have"),
        ("l2sq(sparse(30, 1, exact: true), sparse(30, 2, exact: true), length: 99999)", "an exact answer"),
    ])


def test_a_class_too_large_for_the_memory_is_refused_before_it_counts(folder):
    words = "sample([[str(i), str(i + 1)] for i in range(30000)])"
    check_caught([(f"learn({words}, {kind})", "factors of 30001 arcs each")
                  for kind in ("sp(2)", "sp(3)", "slp(2, 2)", "sl(2) * sp(2)")], "--max-memory", "1G")


def test_a_sum_of_many_samples_or_models_does_not_copy_at_each_step(folder):
    """That would take hours."""
    done = run("""n = 200000
        len(sum([sample([[str(i), "a"]]) for i in range(n)]))
        M = pfa { start q; q -a-> q : 1/2; final q : 1/2 }
        prob(sum([M for i in range(n)]), "a")""")
    assert done.stdout.split() == ["200000", "50000"], done


def test_constructions_stop_at_the_memory_limit(folder):
    check_caught([(code, "out of memory") for code in (
        'determinize(regex("[ab]*a[ab]{30}"))',
        "sparse(3000, 1) & sparse(3000, 2)",
        "expand(sparse(300, 1) * sparse(300, 2) * sparse(300, 3))",
        "reduce(sparse(5000, 1))",
        LONG_SOLVE,
    )], "--max-memory", "16M")


def test_arithmetic_survives_a_system_that_has_no_more_memory(folder):
    hungry = [(code, "out of memory") for code in (
        "x = 2 ^ 3000000; [x + i for i in range(5000)]",
        "x = 3 ^ 200000; [x * (x + i) for i in range(50000)]",
        "x = 3 ^ 50; [[x + i + j for i in range(1000)] for j in range(10000)]",
        "x = 3 ^ 5000; [x + i for i in range(500000)]",
    )]
    if IS_SANITIZED:
        check_caught(hungry[:2], "--max-memory", "20M")
        return
    check_caught(2 * hungry, "--max-memory", "8G", limits={resource.RLIMIT_AS: 100 << 20})
    check_caught(hungry, limits={resource.RLIMIT_AS: 100 << 20})


def run_restricted(folder, code, limits):
    """As if on 64 processors. No limit on processes binds root, who therefore runs a copy as another user."""
    settings = {}
    if os.getuid() == 0:
        folder.chmod(0o755)
        settings = {"program": shutil.copy(PROGRAM, folder), "user": NOBODY}
    return run(code, "--threads", "10000", limits={} if IS_SANITIZED else limits, cwd=folder,
               env=dict(os.environ, OMP_NUM_THREADS="64"), **settings)


def test_an_answer_needs_no_threads_that_cannot_start(folder):
    code = "M = sparse(20, 1); loglik(M, generate(M, 20000))"
    expected = run(code, "--threads", "1").stdout
    for limits in ({resource.RLIMIT_NPROC: 1}, {resource.RLIMIT_NPROC: 8}, {resource.RLIMIT_AS: 200 << 20},
                   {resource.RLIMIT_AS: 2 << 30, resource.RLIMIT_STACK: 1 << 30}, {}):
        done = run_restricted(folder, code, limits)
        assert done.returncode == 0 and done.stdout == expected != "", (limits, done)


def test_a_solver_that_cannot_start_says_so(folder):
    done = run_restricted(folder, SHORT_SOLVE, {resource.RLIMIT_NPROC: 1})
    assert done.returncode == 0 if IS_SANITIZED else "cannot start the solver" in done.stderr, done


if __name__ == "__main__":
    sys.exit(run_tests(globals()))
