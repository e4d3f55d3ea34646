#!/usr/bin/python3
"""The highlighting for editors is what the program's own lists give, and reads the examples."""
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

from checks import PROGRAM, run_tests

ROOT = Path(__file__).resolve().parents[2]
FRONT = ROOT / "lang" / "front"
CODE = """A = pfa { start q';  q' -a-> q' : 1/2;  final q' : 0.5 }  # if
if true { prob(A, "a#") } else { 'x' }
"""


def test_the_files_are_up_to_date(_):
    for path, text in runpy.run_path(FRONT / "editors" / "generate.py")["files"](PROGRAM).items():
        assert path.read_text(encoding="utf-8") == text, f"run lang/front/editors/generate.py for {path.name}"


def test_pygments(_):
    lexer = runpy.run_path(FRONT / "python" / "pfa" / "lexer.py")["PfaLexer"]()
    kinds = {text: str(kind)[6:] for kind, text in lexer.get_tokens(CODE)}
    assert [kinds[text]
            for text in ["pfa", "start", "q'", "->", "0.5", "# if", "if", "prob", '"a#"', "'x'"]] == [
        "Keyword.Type", "Keyword.Declaration", "Name", "Operator", "Literal.Number", "Comment.Single",
        "Keyword",
        "Name.Builtin", "Literal.String.Double", "Literal.String.Single"]
    for path in [*ROOT.glob("stdlib/*.pfa"), *ROOT.glob("examples/lessons/*.pfa")]:
        stray = [text for kind, text in lexer.get_tokens(path.read_text(encoding="utf-8"))
                 if text in "\"'" and "String" not in str(kind)]
        assert not stray, path


def test_textmate(_):
    grammar = json.loads((FRONT / "editors" / "vscode" / "pfa.tmLanguage.json").read_text(encoding="utf-8"))
    rules = [rule for rule in grammar["patterns"] if "match" in rule]
    found = re.finditer("|".join(f"({rule['match']})" for rule in rules), CODE)
    scopes = {token[0]: rules[token.lastindex - 1]["name"] for token in found}
    assert [scopes["prob"], scopes["q'"], scopes["else"]] == [
        "support.function.pfa", "variable.other.pfa", "keyword.control.pfa"]


def test_vim(folder):
    (folder / "a.pfa").write_text(CODE)
    places = [(1, CODE.index(text) + 1) for text in ["pfa", "start", "q'", "->", "0.5", "if"]] + [(2, 11),
                                                                                                  (2, 21)]
    names = ",".join(f'synIDattr(synID({line},{column},1),"name")' for line, column in places)
    subprocess.run(["vim", "-es", "-Nu", "NONE", "-i", "NONE", "--cmd", f"set rtp^={FRONT}/editors/vim",
                    "--cmd",
                    "syntax on", "-c", f'call writefile([{names}], "groups")', "-c", "q", "a.pfa"],
                   cwd=folder,
                   check=True, stdin=subprocess.DEVNULL)
    assert (folder / "groups").read_text().split("\n")[:-1] == [
        "pfaLiteral", "pfaDeclaration", "", "pfaArrow", "pfaNumber", "pfaComment", "pfaBuiltin", "pfaString"]


if __name__ == "__main__":
    sys.exit(run_tests(globals()))
