#!/usr/bin/env python3
"""generate.py PROGRAM: writes the syntax highlighting for VS Code, Vim and Pygments from the program's own
lists."""
import json
import subprocess
import sys
import textwrap
from pathlib import Path

FRONT = Path(__file__).resolve().parents[1]
MADE_BY = "Made by lang/front/editors/generate.py."

Words = dict[str, list[str]]

NUMBER = r"(?<![\w.])(?:\d*\.)?\d+(?:[eE][-+]?\d+)?\b"
ARROW = r"->|(?<=\s)-(?=[^\s>]+->)"
OPERATOR = r"[-+*/%^&|~<>=!∪∩⊗]"

# A prime belongs to the name before it, so names are matched before strings are.
NAME = r"[^\W\d]\w*'*"


def read_vocabulary(program: str) -> Words:
    reply = subprocess.run([program, "--json"], input='{"vocabulary": ""}', capture_output=True, text=True,
                           check=True)
    return dict(json.loads(reply.stdout)["value"]["map"])


def rules(words: Words) -> list[tuple[str, str, str]]:
    """Each is a pattern, its TextMate scope and its token in Pygments. The first that matches counts."""
    def one_of(kind: str) -> str:
        return r"(?<![\w.])(?:" + "|".join(words[kind]) + r")(?![\w'])"

    return [
        (r"#.*", "comment.line.number-sign", "Comment.Single"),
        (r'"(?:[^"\\\n]|\\.)*"', "string.quoted.double", "String.Double"),
        (r"'(?:[^'\\\n]|\\.)*'", "string.quoted.single", "String.Single"),
        (one_of("literals") + r"(?=\s*\{)", "storage.type", "Keyword.Type"),
        (one_of("keywords"), "keyword.control", "Keyword"),
        (one_of("constants"), "constant.language", "Keyword.Constant"),
        (one_of("builtins") + r"(?=\()", "support.function", "Name.Builtin"),
        (one_of("declarations") + r"(?= +[\w\"*]| *(?:;|$))", "keyword.other", "Keyword.Declaration"),
        (NUMBER, "constant.numeric", "Number"),
        (NAME, "variable.other", "Name"),
        (ARROW, "keyword.operator.arrow", "Operator"),
        (OPERATOR, "keyword.operator", "Operator"),
    ]


def textmate(words: Words) -> str:
    patterns = [{"name": "string.quoted.triple.pfa", "begin": '"""', "end": '"{3,}'}]
    patterns += [{"name": f"{scope}.pfa", "match": pattern} for pattern, scope, _ in rules(words)]
    grammar = {"comment": MADE_BY, "name": "pfa", "scopeName": "source.pfa", "fileTypes": ["pfa"],
               "patterns": patterns}
    return json.dumps(grammar, indent=2, ensure_ascii=False) + "\n"


def pygments(words: Words) -> str:
    def entry(pattern: str, token: str) -> str:
        pieces = [repr(pattern[start:start + 72]) for start in range(0, len(pattern), 72)]
        return "        (" + "\n         ".join(pieces) + f", Token.{token}),\n"

    entries = [entry(r'(?s:""".*?"{3,})', "String.Heredoc")] + [entry(pattern, token) for pattern, _,
                                                                token in rules(words)]
    return (f'"""The lexer for Pygments. {MADE_BY}"""\n'
            "from pygments.lexer import RegexLexer\nfrom pygments.token import Token\n\n\n"
            'class PfaLexer(RegexLexer):\n    name = "pfa"\n'
            '    aliases = ["pfa"]\n    filenames = ["*.pfa"]\n'
            '    mimetypes = ["text/x-pfa"]\n    tokens = {"root": [\n'
            + "".join(entries) + entry(r"\s+", "Text") + entry(".", "Punctuation") + "    ]}\n")


def vim(words: Words) -> str:
    def matches(group: str, kind: str, after: str) -> str:
        lines = textwrap.wrap(" ".join(words[kind]), 70)
        return "".join(f"syntax match {group} /\\v[.]@1<!<({line.replace(' ', '|')})>{after}/\n"
                       for line in lines)

    links = {"Keyword": "Statement", "Constant": "Constant", "Literal": "Type", "Builtin": "Function",
             "Declaration": "Special", "Number": "Number", "Arrow": "Operator", "String": "String",
             "Comment": "Comment"}
    return (f'" {MADE_BY}\nif exists("b:current_syntax")\n  finish\nendif\n\n'
            + matches("pfaKeyword", "keywords", "") + matches("pfaConstant", "constants", "")
            + matches("pfaDeclaration", "declarations", r'\ze( +(\k|["*])| *(;|$))')
            + matches("pfaLiteral", "literals", r"\ze\s*\{") + matches("pfaBuiltin", "builtins", r"\ze\(")
            + r'''syntax match pfaNumber /\v<\d+(\.\d+)?([eE][-+]?\d+)?>/
syntax match pfaArrow /\v-\>|\s@1<=-\ze[^ >]+-\>/
syntax region pfaString oneline start=/"/ skip=/\\./ end=/"/
syntax region pfaString oneline start=/\v(\k|')@4<!'/ skip=/\\./ end=/'/
syntax region pfaString start=/"""/ end=/"\{3,}/
syntax match pfaComment /#.*/ contains=@Spell
syntax sync fromstart

''' + "".join(f"highlight default link pfa{group} {usual}\n" for group, usual in links.items())
            + '\nlet b:current_syntax = "pfa"\n')


def files(program: str) -> dict[Path, str]:
    words = read_vocabulary(program)
    return {FRONT / "editors" / "vscode" / "pfa.tmLanguage.json": textmate(words),
            FRONT / "editors" / "vim" / "syntax" / "pfa.vim": vim(words),
            FRONT / "python" / "pfa" / "lexer.py": pygments(words)}


if __name__ == "__main__":
    for path, text in files(sys.argv[1]).items():
        path.write_text(text, encoding="utf-8")
