#!/usr/bin/env python3
"""What draw shows, read back out of the SVG and PDF files that Graphviz makes."""
import json
from xml.etree import ElementTree

from workshop import FIRST, NAMES, ROOT, WEATHER, Workshop, chain, literal, main, squeezed

SVG = "{http://www.w3.org/2000/svg}"
LIT = "#c2410c"


class Drawings(Workshop):
    def graph(self, name="a.svg"):
        """The lines of each state by its name, those of each arrow by its ends, and what is lit."""
        names, states, arrows, lit = {}, {}, {}, set()
        groups = list(ElementTree.parse(self.folder / name).iter(SVG + "g"))
        for kind in ("node", "edge"):
            for group in (each for each in groups if each.get("class") == kind):
                title = group.findtext(SVG + "title")
                lines = [each.text.replace("\xa0", " ").strip() for each in group.iter(SVG + "text")]
                if kind == "node" and lines:
                    key = names[title] = lines[0]
                    states[key] = lines[1:]
                elif kind == "edge":
                    key = tuple(names.get(end) for end in title.split("->"))
                    arrows[key] = lines
                if any(each.get("stroke") == LIT for each in group):
                    lit.add(key)
        return states, arrows, lit

    def test_weights_of_starts_stops_and_arcs(self):
        self.pfa(FIRST + 'draw(A, "a.svg")')
        self.assertEqual(self.graph(), (
            {"q0": [], "q1": ["0.4"], "q2": ["0.2"]},
            {(None, "q0"): [], ("q0", "q1"): ["a : 0.5"], ("q0", "q2"): ["b : 0.5"],
             ("q1", "q1"): ["a : 0.6"], ("q2", "q2"): ["b : 0.8"]}, set()))

    def test_the_picture_in_the_docs_is_the_programs(self):
        self.pfa(FIRST + 'draw(A, "a.svg")')
        self.assertEqual(self.graph(ROOT / "docs" / "first.svg"), self.graph())

    def test_parallel_arcs_are_joined_and_long_numbers_rounded(self):
        self.pfa('draw(wfa { start p : -2; p -a,c-> q : 1/3; p -b-> q : 1/7^9; p -d-> q : 1 - 1/3^9; '
                 'final q : 2^-2000 }, "a.svg")')
        self.assertEqual(self.graph()[:2], ({"p": [], "q": ["≈8.71e-603"]}, {
            (None, "p"): ["-2"], ("p", "q"): ["a, c : 1/3", "b : ≈2.48e-08", "d : ≈0.9999"]}))

    def test_one_fraction_makes_fractions_of_all_the_short_weights(self):
        self.pfa('draw(wfa { start p : 0.5; p -a-> q : 0.25; p -b-> q : 1/3; p -c-> q : 0.1234567; '
                 'final q : 0.1 }, "a.svg", word: "a")')
        self.assertEqual(self.graph()[:2], ({"p": [], "q": ["1/10"]}, {
            (None, "p"): ["1/2"], ("p", "q"): ["a : 1/4", "b : 1/3", "c : 0.1234567"]}))
        self.assertIn("the path of “a” has weight 1/80", self.svg_texts("a.svg"))

    def test_symbols_that_could_mislead_are_quoted(self):
        self.pfa('draw(nfa { start p; p -> q; q -"ε"-> r; r -" "-> s; s -","-> t; t -"x\\ny"-> "" }, '
                 '"a.svg")')
        self.assertEqual(self.graph()[1], {(None, "p"): [], ("p", "q"): ["ε"], ("q", "r"): ['"ε"'],
                                           ("r", "s"): ['" "'], ("s", "t"): ['","'], ("t", '""'): ["x\\ny"]})

    def test_an_hmm_has_its_emissions_and_the_textbook_path(self):
        self.pfa(WEATHER + 'draw(H, "a.svg", word: "walk shop clean")')
        states, arrows, lit = self.graph()
        self.assertEqual(states["Rainy"], ["clean : 0.5", "shop : 0.4", "walk : 0.1"])
        self.assertEqual((arrows[None, "Sunny"], arrows["Rainy", "Sunny"]), (["0.4"], ["0.3"]))
        self.assertEqual(lit, {"Rainy", "Sunny", (None, "Sunny"), ("Sunny", "Rainy"), ("Rainy", "Rainy")})
        self.assertIn("the best path of “walk shop clean” has probability 0.01344", self.svg_texts("a.svg"))

    def test_an_hmmt_emits_on_its_arrows(self):
        self.pfa('draw(hmmt { start p; p -> p : 1 emits a : 0.4, b : 0.6 }, "a.svg")')
        self.assertEqual(self.graph()[1]["p", "p"], ["1", "emits a : 0.4", "emits b : 0.6"])

    def test_the_highlighted_path_is_viterbis_even_in_a_cut_model(self):
        for seed, size, deterministic in (1, 4, "false"), (2, 6, "true"), (3, 60, "false"), (4, 300, "true"):
            path = json.loads(self.pfa(
                f'M = random_pfa({size}, "ab", deterministic: {deterministic}, seed: {seed})\n'
                'w = generate(M, 1, length: 7)[0];  draw(M, "a.svg", word: w, states: 9)\n'
                'viterbi(M, w).path').stdout)
            self.assertEqual(self.graph()[2], {*path, *zip([None] + path, path)})

    def test_verdicts(self):
        dfa = "dfa { start p; p -a-> q; q -b-> p; final p }"
        for machine, word, lines in [
            (dfa, "ab", ["“ab” is accepted", "p → q → p"]),
            (dfa, "", ["the empty word is accepted"]),
            (dfa, "a", ["“a” is rejected: it ends in a state that is not final"]),
            (dfa, "abb", ["“abb” is rejected: it is stuck after 2 symbols", "p → q → p"]),
            (dfa, "az", ["“az” is rejected: it is stuck after 1 symbol"]),
            ("nfa { start p; p -> q; q -> p; q -a-> r; r -> s; final s }", "a", ["p → q → r → s"]),
            ("pfa { start p : 1/2, q : 1/2; p -a-> q; final q }", "aa", ["“aa” has no path"]),
            ("pfa { start p; p -a,b-> p : 1/2 }", "ab",
             ["the path of “ab”, as a prefix, has probability 0.25"]),
        ]:
            self.pfa(f'draw({machine}, "a.svg", word: "{word}")')
            self.assert_all_in(lines, self.svg_texts("a.svg"))

    def test_compact_models_give_the_words_own_probability(self):
        for learner in "sp(2) * sl(2)", "ngram(3)":
            probability = float(self.pfa(f'M = learn(["ab", "abb", "ba", "", "aab"], {learner})\n'
                                         'draw(M, "a.svg", word: "abb");  float(prob(M, "abb"))').stdout)
            caption, = [text for text in self.svg_texts("a.svg") if text.startswith("the path of")]
            self.assertAlmostEqual(float(caption.split()[-1].lstrip("≈")) / probability, 1, delta=0.005)

    def test_factors_stand_side_by_side_with_all_their_labels(self):
        self.pfa('draw(pfa { start p; p -a-> q; final q } * '
                 'pfa { start r; r -a-> s : 1/3; final r : 2/3, s }, "a.svg")')
        self.assertEqual(self.graph()[1]["r", "s"], ["a : 1/3"])
        texts = ElementTree.parse(self.folder / "a.svg").iter(SVG + "text")
        across = {each.text: float(each.get("x")) for each in texts}
        self.assertEqual(sorted("pqrs", key=across.get), list("pqrs"))
        self.assertLess(across["factor 1"], across["factor 2"])

    def test_a_large_model_is_cut_to_its_likeliest_part(self):
        star = ('arcs = [["hub", "a", str(i), i] for i in range(1, 100)]\n'
                'M = automaton(start: {hub: 1}, arcs: arcs, final: {"1": 1})\n')
        said = self.pfa(star + 'draw(M, "a.svg", states: 4)').stderr
        self.assertEqual(set(self.graph()[0]), {"hub", "99", "98", "97"})
        self.assertIn("the 4 likeliest of 100 states", said)
        self.assertIn("showing only the 4 likeliest of 100 states", self.svg_texts("a.svg"))
        self.assertEqual(self.pfa(star + 'draw(M, "a.svg", whole: true);  save(M, "a.dot")').stderr, "")
        self.start("dot", "-Tsvg", "-ob.svg", "a.dot")
        self.assertEqual(len(self.graph()[0]), 100)
        self.assertEqual(self.graph("b.svg"), self.graph())

    def test_a_crowded_label_counts_what_it_leaves_out(self):
        self.pfa('draw(automaton(start: {p: 1}, arcs: [["p", str(i), "q", i] for i in range(1, 51)], '
                 'final: {q: 1}), "a.svg", word: "2")')
        self.assertEqual(self.graph()[1]["p", "q"],
                         [f"{i} : {i}" for i in [2, *range(22, 51)]] + ["… 20 more"])

    def test_names_stay_text(self):
        self.pfa(f'A = {chain(NAMES)};  draw(A, "a.svg", whole: true);  draw(A, "a.pdf", whole: true)')
        states, arrows, _ = self.graph()
        self.assertEqual(sorted(states), sorted(NAMES))
        self.assertEqual([arrows[ends] for ends in zip(NAMES, NAMES[1:])], [[name] for name in NAMES[:-1]])
        self.assert_all_in(map(squeezed, NAMES), self.pdf_text("a.pdf"))

    def test_names_stay_text_in_emissions_and_captions(self):
        count = len(NAMES)
        rows = literal([[int(i == j) for j in range(count)] for i in range(count)])
        self.pfa(f'names = {literal(NAMES)}\n'
                 f'H = hmm(start: [1/{count} for n in names], transitions: {rows}, emissions: {rows}, '
                 'states: names, alphabet: names)\n'
                 'draw(H, "a.svg", whole: true, word: word(["<b>", "<b>"]))')
        self.assertEqual(self.graph()[0], {name: [f"{name} : 1"] for name in NAMES})
        self.assertIn("<b> → <b>", self.svg_texts("a.svg"))

    def test_machines_with_nothing_in_them(self):
        self.pfa('draw(trim(dfa { start p }), "a.svg", word: "");  draw(trim(dfa { start p }), "a.png")')
        self.assertEqual(self.graph(), ({}, {}, set()))

    def test_words_that_an_hmm_cannot_use(self):
        self.pfa(WEATHER + 'draw(H, "a.svg", word: "");  draw(H, "b.svg", word: "walk swim")')
        self.assertEqual((self.graph()[2], self.graph("b.svg")[2]), (set(), set()))
        self.assertIn("“walk swim” has no path", self.svg_texts("b.svg"))

    def test_every_format_through_draw_and_save(self):
        starts = {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF", "dot": b"digraph",
                  "tex": b"\\begin{tikz"}
        self.pfa(FIRST + f'for e in {literal(list(starts))} {{ draw(A, "d." + e);  save(A, "s." + e) }}')
        for extension, start in starts.items():
            for name in "ds":
                self.assertTrue((self.folder / f"{name}.{extension}").read_bytes().startswith(start))
        self.assertEqual(self.pfa(FIRST + 'draw(A, format: "dot")').stdout,
                         (self.folder / "d.dot").read_text())

    def test_slips(self):
        self.refuses(FIRST + 'draw(A, "aab")', "does not say what kind of picture", "word:")
        self.refuses(FIRST + 'draw(A, "no/a.svg")', "cannot write no/a.svg")
        self.refuses('save([1, 2], "a.png")', "only an automaton", "plot(")
        self.assertEqual(self.files(), [])


if __name__ == "__main__":
    main()
