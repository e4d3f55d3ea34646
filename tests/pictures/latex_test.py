#!/usr/bin/env python3
"""What latex gives is compiled by pdfLaTeX and LuaLaTeX, and read back out of the PDF."""
from workshop import FIRST, LATIN_NAMES, NAMES, ROOT, WEATHER, Workshop, chain, literal, main, squeezed

EVERYTHING = FIRST + WEATHER + """
D = sample({ab: 2, "": 1/3}, negative: ["b"])
values = [1/3, -inf, 1e-9, float(2)^80, 3^500 / 7, "σ ≤ q₁ → é", "two\\nlines", [], {},
          [1, [true, nil], {a: 1/2}],
          top(A, 3), forward(A, "aa"), table([{text: "[a]\\n*", machine: A}]), D, A, H, trim(dfa { start p }),
          learn(D, sp(2)), [random_pfa(40, "ab", density: 0.05)], explain prob(A, "aa"), [explain mass(A)],
          explain l2(A, A * A), explain viterbi(H, generate(H, length: 3)[0]), explain hmm(hmmt(H)),
          explain minimize(regex("a*b|ab")), explain "ab" in A, explain mass(A & A) + prob(A * A, "a"),
          explain learn(D, sl(2)), explain learn(D, sp(2)), explain learn(D, alergia()),
          explain learn(["a", "aa"], baum_welch(init: A, iterations: 1))]
body = join([latex(x) for x in values], "\\n\\n") + "\\n\\n$1 + " + latex(2/3) + "$"
"""


class Latex(Workshop):
    def compile(self, engine, code, *flags):
        """The code sets `body`."""
        preamble = self.pfa('print(latex("BODY", document: true))').stdout
        body = self.pfa(code + "\nprint(body)", *flags).stdout
        (self.folder / "a.tex").write_text(preamble.replace("BODY", body), encoding="utf-8")
        self.start(engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "a.tex")
        self.assertNotIn("Missing character", (self.folder / "a.log").read_text(errors="replace"))
        return self.pdf_text("a.pdf")

    def test_numbers(self):
        run = self.pfa("for x in [-2/3, 0.072, 1.5e-9, 1e-9, float(2)^80, -inf] { print(latex(x)) }")
        self.assertEqual(run.stdout.splitlines(), [f"\\ensuremath{{{each}}}" for each in [
            r"-\frac{2}{3}", "0.072", r"1.5 \times 10^{-9}", "10^{-9}", r"1.20892581961 \times 10^{24}",
            r"-\infty"]])

    def test_long_fractions_are_rounded_unless_asked_for(self):
        run = self.pfa("x = 1 / 3^30;  print(latex(x));  print(latex(x, exact: true))")
        self.assertEqual(run.stdout.splitlines(), [r"\ensuremath{{\approx}4.85694 \times 10^{-15}}",
                                                   r"\ensuremath{\frac{1}{205891132094649}}"])

    def test_a_table(self):
        run = self.pfa('print(latex(table({r: {a: 1/3, b_1: "x"}, "": {a: 2, b_1: nil}})))')
        self.assertEqual(run.stdout,
                         "{\\renewcommand{\\arraystretch}{1.3}%\n\\begin{tabular}{l|rl}\n"
                         " & a & b\\_1 \\\\\n\\hline\n"
                         "r & $\\frac{1}{3}$ & x \\\\\n\\ensuremath{\\varepsilon} & $2$ &  \\\\\n"
                         "\\end{tabular}}\n")

    def test_only_final_states_have_two_rings(self):
        lines = self.pfa(FIRST + "print(latex(A))").stdout.split("\n")
        outlines = [line for line in lines if "draw[state" in line]
        self.assertEqual(["final" in line for line in outlines], [False, True, True])

    def test_every_kind_of_value_compiles_with_pdflatex(self):
        self.assert_all_in(["twolines", "a:0.6", "clean:0.5", "factor3", "showingonly", "0.12", "σ≤q1→é"],
                           self.compile("pdflatex", EVERYTHING))

    def test_a_drawing_compiles_without_graphviz(self):
        text = self.compile("pdflatex", FIRST + WEATHER + "body = latex([A, H, dfa { start p }])", "--safe")
        self.assert_all_in(["a:0.5", "b:0.8", "walk:0.6"], text)

    def check_names(self, engine, names):
        rows = literal({name: {"left": name} for name in names})
        text = self.compile(engine, f'body = latex(table({rows})) + "\\n\\n" + latex({chain(names[:15])}) + '
                                    f'"\\n\\n" + latex({chain(names[15:])})')
        self.assert_all_in([squeezed(name * 2) for name in names], text)
        self.assertEqual([name for name in names if text.count(squeezed(name)) < 4], [], text)

    def test_names_stay_text_in_pdflatex(self):
        self.check_names("pdflatex", LATIN_NAMES)

    def test_names_and_ipa_stay_text_in_lualatex(self):
        self.check_names("lualatex", NAMES)

    def test_the_docs_have_the_preamble(self):
        preamble = self.pfa('print(latex("", document: true))').stdout.split("\\begin{document}")[0]
        self.assertIn(preamble, (ROOT / "docs" / "pictures.md").read_text(encoding="utf-8"))

    def test_slips(self):
        self.refuses("latex([len])", "a function has no form in LaTeX")
        self.refuses("x = [];  for i in range(100) { x = [x] };  latex(x)", "nested more than")


if __name__ == "__main__":
    main()
