"""Real sequences, from Debian's packages. Each set is shuffled, and a fifth of it is kept for testing."""
import io
import keyword
import random
import re
import subprocess
import tokenize
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Callable

Sequences = list[list[str]]

DICTIONARIES = Path("/usr/share/dict")
TAGGER = "BEGIN { $tagger = Lingua::EN::Tagger->new } print $tagger->get_readable($_), qq(\\n)"


def words(language: str) -> Sequences:
    listed = (DICTIONARIES / language).read_text(encoding="utf-8").split()
    return [list(word) for word in listed if word.isalpha() and word.islower()]


def pronunciations() -> Sequences:
    entries = Path("/usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict").read_text().splitlines()
    return [entry.split()[1:] for entry in entries]


def sentences() -> list[str]:
    files = sorted(path for path in Path("/usr/share/games/fortunes").iterdir() if not path.suffix)
    text = " ".join(" ".join(path.read_text(encoding="utf-8") for path in files).split())
    found = re.findall(r"(?<=[.?!%] )[A-Z][A-Za-z ,;:'\"()-]{20,300}[.?!](?= )", text)
    return list(dict.fromkeys(found))


def letters() -> Sequences:
    return [list(sentence.lower().replace(" ", "_")) for sentence in sentences()]


def tagged() -> Sequences:
    """Tokens such as cat/NN. The parts of speech are model-labelled."""
    done = subprocess.run(["perl", "-MLingua::EN::Tagger", "-ne", TAGGER], input="\n".join(sentences()),
                          capture_output=True, text=True, check=True)
    return [line.split() for line in done.stdout.splitlines()]


def common_words(count: int) -> Sequences:
    """All but that many of the commonest words give way to their parts of speech."""
    rows = tagged()
    kept = dict(Counter(token for row in rows for token in row).most_common(count))
    return [[token if token in kept else token.rpartition("/")[2] for token in row] for row in rows]


def statements() -> Sequences:
    """The kinds of token in each statement of Python's own library."""
    found: Sequences = [[]]
    for path in sorted(Path("/usr/lib").glob("python3.*/*.py")):
        for token in tokenize.tokenize(io.BytesIO(path.read_bytes()).readline):
            if token.type == tokenize.NEWLINE:
                found.append([])
            elif token.type == tokenize.OP or keyword.iskeyword(token.string):
                found[-1].append(token.string)
            elif token.type in (tokenize.NAME, tokenize.NUMBER, tokenize.STRING):
                found[-1].append(tokenize.tok_name[token.type])
    return [statement for statement in found if 0 < len(statement) <= 200]


def spaced(path: Path) -> Sequences:
    return [line.split() for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def sources(data: Path | None) -> dict[str, tuple[Callable[[], Sequences], int]]:
    """What reads each set, and the most sequences taken of it. `data` is a folder of public data."""
    found: dict[str, tuple[Callable[[], Sequences], int]] = {
        "english": (lambda: words("american-english"), 70000),
        "german": (lambda: words("ngerman"), 25000),
        "spanish": (lambda: words("spanish"), 3000),
        "phones": (pronunciations, 25000),
        "letters": (letters, 8000),
        "tags": (lambda: common_words(0), 14000),
        "words": (lambda: common_words(600), 14000),
        "code": (statements, 30000)}
    if data:
        found["quechua"] = (partial(spaced, data / "quechua" / "LearningData.txt"), 20000)
        found["logs"] = (partial(spaced, data / "hdfs" / "hdfs_train"), 20000)
    return found


def write(name: str, read: Callable[[], Sequences], most: int) -> tuple[str, str]:
    """The files to train and to test on, in the PAutomaC format. Testing has no symbol of its own."""
    sequences = read()
    random.Random(1).shuffle(sequences)
    cut = min(most, len(sequences)) * 4 // 5
    train, test = sequences[:cut], sequences[cut:most]
    numbers = {symbol: str(number) for number, symbol in enumerate(sorted({s for row in train for s in row}))}
    for part, rows in (("train", train), ("test", [row for row in test if set(row) <= numbers.keys()])):
        lines = (" ".join([str(len(row)), *(numbers[symbol] for symbol in row)]) + "\n" for row in rows)
        Path(f"{name}.{part}").write_text(f"{len(rows)} {len(numbers)}\n" + "".join(lines))
    return f"{name}.train", f"{name}.test"
