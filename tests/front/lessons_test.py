#!/usr/bin/env python3
"""Each exercise of examples/lessons passes a right answer, and says what is wrong with a wrong one."""
import re
import shutil
import subprocess
import sys
from pathlib import Path

from checks import PROGRAM, run_tests

LESSONS = Path(__file__).resolve().parents[2] / "examples" / "lessons"
BLANK = re.compile(r"^(\w+) = nil$", re.MULTILINE)

# A right answer, worked out from the lesson's own values where it can be; a wrong one; what is said of that.
ANSWERS = {
    "NoDoubleB": ('~regex("(a|b)*bb(a|b)*")', 'regex("(a|ba)*")', 'rejects "b"'),
    "Thirds": ("automaton([0], [[n // 2, str(n % 2), n % 3] for n in range(6)], final: [0])",
               'regex("(0|11)*")', 'rejects "1001"'),
    "fourth_last": ('len(states(minimize(regex("(a|b)*a(a|b){3}"))))', "5", "too small"),
    "aba": ('prob(A, "aba")', '"1/2"', "the answer is a number"),
    "Geometric": ("pfa { start s; s -a-> s : 0.75; final s : 0.25 }",
                  "pfa { start s; s -a-> s : 0.25; final s : 0.75 }", "the empty word the probability 0.75"),
    "even_length": ('mass(A & regex("((a|b)(a|b))*"))', "1/2", "too large"),
    "bent": ('forward(Coins, "aa")[2, "bent"] / prefix_prob(Coins, "aa")', "1/2", "too small"),
    "Merged": ("learn({ab: 1, ac: 2}, prefix_tree())", "Harmless", "still has a choice"),
    "hat_coat": ('prob(Weather, "hat coat")', "0.3", "too large"),
    "best_path": ('viterbi(Weather, "hat coat hat hat").path', '["dry", "wet", "dry", "dry"]', "day 2"),
    "Casino": ('hmm([1, 0], [[0.9, 0.1], [0.1, 0.9]], [[0.5, 0.5], [1, 0]], alphabet: ["h", "t"])',
               "hmm { start p; p -> p; p emits h : 0.5, t : 0.5 }", '"hh" the probability 0.25'),
    "collision": ("inner(Blind, Blind)", "1/4", "too small"),
    "Perfect": ("learn({a: 5, b: 3, aa: 2}, prefix_tree())", "Truth", '"a" the probability 0.125'),
    "Close": ('given(Truth, regex("(a|b){0,10}"))', "Truth", "allows every word"),
    "OneState": ("learn(D, sl(1))", "M", "the empty word the probability 0,"),
    "smoothed_empty": ('prob(learn(D, sl(1), smoothing: 1), "")', "4/13", "too small"),
    "Yours": ('["ab", "ab", "a", ""]', '["ab", "a"]', '"a" gets 0.5'),
    "fools_sl4": ('[str(w) for w in words(learn(D, sl(4)), 6) if "s" in w and "ʃ" in w][0]', '"saʃa"',
                  "one window"),
    "OneWay": ('~regex(".*ʃ.*s.*", alphabet: "sʃta")', 'regex("(s|t|a)*|(ʃ|t|a)*")', 'rejects "sʃ"'),
    "tier": ('["ʃ", "s"]', '["s", "ʃ", "t"]', "t on the tier"),
    "Telling": ('sample(["", "aaa"], negative: ["a", "aa", "aaaa"])', "Few", 'accepts "aa"'),
    "Found": ("learn(Clues, alergia(smoothing: 0))", "learn(Clues, sl(1))", "distance from the secret"),
    "Devoicing": ('rewrite("d", "t", right: "#", alphabet: "adt")', 'rewrite("d", "t", alphabet: "adt")',
                  '"da"'),
    "one_flap": ('prob(apply(Variable, "edeted"), regex("[^ɾ]*ɾ[^ɾ]*", alphabet: Σ))', "0.16", "too small"),
}


def verdicts(folder, answer_to):
    """What the lessons say of each exercise, with those answers in place of the blanks."""
    shutil.copy(LESSONS / "exercises.pfa", folder)
    said = {}
    for lesson in LESSONS.glob("[0-9]*.pfa"):
        text = lesson.read_text(encoding="utf-8")
        filled = BLANK.sub(lambda blank: f"{blank[1]} = {answer_to(blank[1])}", text)
        (folder / lesson.name).write_text(filled, encoding="utf-8")
        result = subprocess.run([PROGRAM, lesson.name], cwd=folder, capture_output=True, encoding="utf-8",
                                check=False)
        assert result.returncode == 0, result.stderr
        said |= dict(re.findall(r"^(\w+): (.*)", result.stdout.partition("== Exercises")[2], re.MULTILINE))
    assert set(said) == set(ANSWERS)
    return said.items()


def test_an_unsolved_exercise_says_what_it_wants(folder):
    for name, verdict in verdicts(folder, lambda name: "nil"):
        assert verdict.startswith("to do. The answer is a"), (name, verdict)


def test_right_answers_pass(folder):
    failed = [each for each in verdicts(folder, lambda name: ANSWERS[name][0]) if each[1] != "right!"]
    assert not failed, failed


def test_wrong_answers_are_told_why(folder):
    for name, verdict in verdicts(folder, lambda name: ANSWERS[name][1]):
        assert verdict.startswith("not yet") and ANSWERS[name][2] in verdict, (name, verdict)


if __name__ == "__main__":
    sys.exit(run_tests(globals()))
