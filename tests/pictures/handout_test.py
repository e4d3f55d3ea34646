#!/usr/bin/env python3
"""Handouts, trellis diagrams and the charts for a page, read back out of their files."""
import re
from html.parser import HTMLParser

from workshop import FIRST, LATIN_NAMES, NAMES, PROGRAM, ROOT, WEATHER, Workshop, literal, main, squeezed

ICE = """Ice = hmm { start C : 0.5, H : 0.5;  final C : 0.1, H : 0.1
  C -> C : 0.8;  C -> H : 0.1;  H -> H : 0.8;  H -> C : 0.1
  C emits 1 : 0.7, 2 : 0.2, 3 : 0.1;  H emits 1 : 0.1, 2 : 0.2, 3 : 0.7 }
"""
LARGE = ICE + """
T = random_hmm(7, ["Janet", "will", "back", "the", "bill"], exact: true);  s = "Janet will back the bill"
long = repeat("132", 40)
items = ["# Large things", explain viterbi(T, s), explain(prob(T, s), all: true), posterior(Ice, long),
         transitions(random_hmm(40, "a")), {str(i): 1 / i for i in range(1, 99)}, repeat("ACGT", 99), Ice,
         table([{x: repeat("wide ", 60)}]), generate(Ice, 90), explain viterbi(Ice, long),
         explain determinize(regex("[ab]*a[ab]{4}", construction: "thompson")),
         draw(Ice, word: long[:30], trellis: true, show: false),
         draw(random_hmm(40, "ab"), word: "abba", trellis: true, show: false),
         plot(lengths(Ice, 30), title: "Lengths", show: false), plot(top(Ice, 30), log: true, show: false),
         plot(forward(T, s), show: false), plot([1, 10, 100], {a: [1, nil, 3]}, log: "x", show: false)]
"""


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def awkward_items(names):
    """Each name is a paragraph, a cell, a state of a trellis and a bar."""
    return f"""names = {literal(names)}
        C = chain({{p: {{q: 1 / len(names) for q in names}} for p in names}})
        items = ["x " + name for name in names] + [table([{{cell: name}} for name in names]),
            draw(C, word: word(names[:1]), trellis: true, whole: true, show: false)]
        items += [plot({{name: 1 for name in names[i:i + 9]}}, show: false) for i in range(0, len(names), 9)]
        """


class Handouts(Workshop):
    def test_nothing_passes_the_margin(self):
        self.pfa(LARGE + 'handout(items, "a.tex")')
        self.start("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex")
        self.assertNotIn("Overfull", (self.folder / "a.log").read_text(errors="replace"))
        boxes = self.start("pdftotext", "-bbox", "a.pdf", "-").stdout
        width = float(re.search(r'<page width="([\d.]+)"', boxes)[1])
        self.assertLess(max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))), width - 70)

    def test_a_pdf_has_every_item_and_leaves_no_other_file(self):
        self.pfa(FIRST + r'''handout(["# Week 1\nOne\nparagraph.\n\nŋʃ", A, explain prob(A, "aa"), 1/3,
                                      draw(A, word: "bb"), plot([1, 2], title: "Rise")], "a.pdf")''',
                 TMPDIR=str(self.folder))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.pdf"])
        self.assert_all_in(["Week1", "Oneparagraph.", "ŋʃ", "a:0.6", "Result:0.12", "Rise"],
                           self.pdf_text("a.pdf"))

    def test_names_stay_text_in_a_pdf(self):
        self.pfa(awkward_items(LATIN_NAMES) + 'handout(items, "a.pdf")')
        text = self.pdf_text("a.pdf")
        self.assertEqual([name for name in LATIN_NAMES if text.count(squeezed(name)) < 4], [], text)

    def test_names_stay_text_in_html(self):
        self.pfa(awkward_items(NAMES) + 'handout(items, "a.html")')
        page = Page((self.folder / "a.html").read_text(encoding="utf-8"))
        self.assertEqual([name for name in NAMES if page.text.count(name) < 4], [])
        self.assertNotIn("b", page.tags)

    def test_html_has_all_the_rows(self):
        self.pfa(ICE + 'handout([posterior(Ice, repeat("13", 50)), Ice], "a.html")')
        page = Page((self.folder / "a.html").read_text(encoding="utf-8"))
        self.assertEqual([page.tags.count("tr"), page.tags.count("svg")], [101, 1])

    def test_a_trellis_has_the_table_and_the_best_path(self):
        self.pfa(ICE + 'for f in ["svg", "png", "pdf"] { draw(Ice, "t." + f, word: "311", trellis: true) }')
        cells = ["0.05", "0.35", "0.028", "0.01568", "0.00224"]
        self.assert_all_in(cells + ["The best path has probability 0.001568."], self.svg_texts("t.svg"))
        self.assert_all_in(cells, self.pdf_text("t.pdf"))
        svg = (self.folder / "t.svg").read_text(encoding="utf-8")
        self.assertIn("0.001568. C C C</title>", svg)
        self.assertEqual([svg.count("<polygon"), svg.count('fill="#ffe8d9"')], [4, 3])

    def test_every_kind_of_machine_has_a_trellis(self):
        self.pfa(FIRST + WEATHER + '''P = hmm { start B;  silent B, D;  B -> D;  D -> N
            N emits a;  final N }
            for M in [A, float(A), A * A, P, hmmt(A), regex("a*", construction: "thompson"),
                      chain { a -> a }] {
              for w in ["", "a", "aab", repeat("a", 200)] {
                draw(M, "t.svg", word: w, trellis: true)
              }
            }
            draw(H, "t.svg", word: repeat("walk ", 900), trellis: true, whole: true)''')
        self.assertRegex(self.svg_texts("t.svg")[-1], r"probability 3\.13e-400")

    def test_a_sample_is_drawn_as_its_prefix_tree_with_counts(self):
        self.pfa('draw(sample({ab: 3, abb: 1, b: 2}, negative: ["c"]), "t.svg")')
        self.assert_all_in(["6", "a : 4", "b : 2", "b : 1", "3"], self.svg_texts("t.svg"))

    def test_the_week_of_the_examples_compiles(self):
        self.start(PROGRAM, ROOT / "examples" / "week" / "handout.pfa", "pdf")
        self.assertIn("Thesubsetconstruction", self.pdf_text("week3.pdf"))

    def test_slips(self):
        self.refuses('handout([], "a.docx")', ".html, .tex or .pdf")
        self.refuses('x = plot({a: 1});  handout([x], "a.html")', "item 0 is nil", "show: false")
        self.refuses('handout(["語"], "a.pdf")', "could not make the PDF", "語")
        self.refuses('handout(["a"], "a.pdf")', "not installed", "needs no LaTeX", PATH="")
        self.refuses(FIRST + "draw(A, trellis: true)", "a trellis is that of a word")
        self.refuses(FIRST + 'draw(A, word: repeat("a", 999), trellis: true)', "many pages", "whole: true")
        self.assertEqual(self.files(), [])


if __name__ == "__main__":
    main()
