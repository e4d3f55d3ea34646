#!/usr/bin/env python3
"""What plot shows, as text and read back out of gnuplot's SVG and PDF files."""
import re

from workshop import NAMES, WEATHER, Workshop, literal, main, squeezed


class Charts(Workshop):
    def test_bars_as_text_are_in_proportion(self):
        printed = self.pfa('plot({"": 1/2, ab: 1/4, tʃ: 0, b: 1/400}, title: "Top")').stdout
        self.assertEqual(printed.split("\n"),
                         ["Top", "ε   " + "█" * 50 + " 0.5", "ab  " + "█" * 25 + " 0.25",
                          "tʃ   0", "b   ▎ 0.0025", ""])

    def test_negative_bars_go_left_and_groups_share_their_labels(self):
        self.assertEqual(self.pfa("plot({p: {a: -1, b: 4}, q: {b: 1}})").stdout.split("\n"),
                         ["a  p  " + "█" * 10 + " -1", "   q", "b  p  " + " " * 10 + "█" * 40 + " 4",
                          "   q  " + " " * 10 + "█" * 10 + " 1", ""])

    def test_a_heat_map_as_text(self):
        self.assertEqual(self.pfa("plot(table({r: {a: 0, b: 1}, s: {a: 0.01, b: 0.6}}))").stdout.split("\n"),
                         ["   a    b", "r  ···· ████", "s  ░░░░ ▓▓▓▓",
                          "· 0   ░ ≤ 0.25   ▒ ≤ 0.5   ▓ ≤ 0.75   █ ≤ 1", ""])

    def test_lines_as_text_go_the_way_that_their_key_says(self):
        lines = self.pfa("plot([1, 2, 3], {up: [1, 2, 3], down: [3, 2, 1]})").stdout.splitlines()
        self.assertEqual(lines[-2:], ["  *** up", "  ### down"])
        self.assertLess(lines[0].index("#"), lines[0].index("*"))
        self.assertLessEqual(max(map(len, lines)), 80)

    def test_the_axis_does_not_hide_a_line(self):
        self.assertRegex(self.pfa("plot([0, 0, 1])").stdout, r"\n +0 \+-*\*{20}")

    def marks(self, name):
        """Where the points of an SVG file are."""
        found = re.findall(r"<use xlink:href='#gpPt\d+' transform='translate\(([\d.]+),([\d.]+)\)",
                           (self.folder / name).read_text())
        return [(float(x), float(y)) for x, y in found]

    def test_points_are_where_their_values_say(self):
        for arguments in ('[0, 1, 3], [5, 6, 8]', '[0, 1, 3], [10, 100, 10000], log: true',
                          '[1, 10, 1000], [0, 1, 3], log: "x"', '[0, 1, nil, 3]'):
            self.pfa(f'plot({arguments}, path: "a.svg")')
            first, second, third = self.marks("a.svg")
            self.assertTrue(first[0] < second[0] and first[1] > second[1])
            for axis in 0, 1:
                share = (second[axis] - first[axis]) / (third[axis] - first[axis])
                self.assertAlmostEqual(share, 1 / 3, delta=0.002)

    def data(self, arguments):
        """The lines of data that gnuplot gets: pairs of numbers, or none for a gap."""
        self.pfa(f'plot({arguments}, path: "a.svg")', PATH=self.stand_in("gnuplot", "exec cat"))
        block = (self.folder / "a.svg").read_text().partition("$data0 << END\n")[2].partition("END\n")[0]
        return [tuple(map(float, line.split()[:2])) for line in block.splitlines()]

    def test_a_long_line_keeps_its_outline_and_its_gaps(self):
        count = 160001
        ys = [None if i == 70003 else i * i * 7919 % 10007 for i in range(count)]
        kept = self.data(f"[if i == 70003 {{ nil }} else {{ i * i * 7919 % 10007 }} for i in range({count})]")
        gap = kept.index(())
        self.assertEqual([x for x, _ in (kept[0], kept[gap - 1], kept[gap + 1], kept[-1])],
                         [0, 70002, 70004, count - 1])
        del kept[gap]
        self.assertLess(len(kept), 7000)
        self.assertTrue(kept == sorted(kept) and all(ys[int(x)] == y for x, y in kept))
        for start in range(0, count - 1, 32000):
            # Strips are 100 positions wide, and rounding may move a position across a border.
            for left in range(start, start + 2000, 100):
                inside = [y for y in ys[left + 1:left + 99] if y is not None]
                near = [y for x, y in kept if left - 1 <= x <= left + 100]
                self.assertTrue(min(near) <= min(inside) and max(near) >= max(inside))

    def test_crowded_points_are_thinned_and_a_lone_one_stays(self):
        kept = self.data("[1 + i % 7 for i in range(20000)] + [1e9, 30], "
                         "[1 + i % 5 for i in range(20000)] + [1e9, 30], kind: \"points\", log: \"xy\"")
        crowd = [(x, y) for x in range(1, 8) for y in range(1, 6)]
        self.assertEqual(sorted(kept), crowd + [(30, 30), (1e9, 1e9)])
        self.assertEqual(len(self.data("[0 for i in range(10000)]")), 10000)

    def test_a_heat_map_names_its_rows_columns_and_values(self):
        self.pfa(WEATHER + 'plot(emissions(H), path: "a.svg")')
        self.assert_all_in(["Rainy", "Sunny", "walk", "shop", "clean"], self.svg_texts("a.svg"))
        self.pfa('plot(table([{name: "r", x: 0.123}, {name: "s", x: 0.456}]), path: "a.svg")')
        self.assert_all_in(["r", "s", "x", "0.123", "0.456"], self.svg_texts("a.svg"))

    def test_names_stay_text(self):
        bars = literal({name: 1 + index for index, name in enumerate(NAMES)})
        series = literal({name: [index, 1] for index, name in enumerate(NAMES)})
        self.pfa(f'for e in [".svg", ".pdf"] {{ plot({bars}, path: "bars" + e)\n'
                 f'plot({series}, path: "key" + e)\n'
                 f'plot(table([{bars}]), path: "columns" + e)\n'
                 f'plot(table({literal({name: {"x": 1} for name in NAMES})}), path: "rows" + e) }}')
        for chart in "bars", "key", "columns", "rows":
            self.assert_all_in(NAMES, self.svg_texts(chart + ".svg"))
            self.assert_all_in(map(squeezed, NAMES), self.pdf_text(chart + ".pdf"))
        self.assert_all_in(NAMES, self.pfa(f"plot({bars})").stdout)

    def test_titles_stay_text(self):
        title, across, up = (" ".join(NAMES[start::3]) for start in range(3))
        self.pfa(f'plot({{"a\\nb\\u{{1b}}": 1}}, title: {literal(title)} + "\\nbelow", '
                 f'xlabel: {literal(across)}, ylabel: {literal(up)}, path: "a.svg")')
        self.assert_all_in([title, "below", across, up, "a\\nb\\u{1b}"], self.svg_texts("a.svg"))

    def test_every_kind_takes_flat_single_and_extreme_data(self):
        self.pfa('for ys in [[0], [5, 5], [-1, -2], [1e-290, 1e290], [1, nil]] {\n'
                 '  for kind in ["line", "points", "bar", "heatmap"] {\n'
                 '    plot(ys, kind: kind);  plot(ys, kind: kind, path: "a.svg")\n'
                 '    if ys[0] > 0 { plot(ys, kind: kind, log: true)\n'
                 '                   plot(ys, kind: kind, log: true, path: "a.svg") }\n'
                 '} }\n'
                 'plot([1, 2], path: "a.png")')
        self.assertIn("1", self.svg_texts("a.svg"))
        self.assertTrue((self.folder / "a.png").read_bytes().startswith(b"\x89PNG"))

    def test_values_with_no_place_are_counted(self):
        said = self.pfa('plot([1, 0, -1, 2], log: true, path: "a.svg")').stderr
        self.assertIn("2 values are left out", said)
        self.assertEqual(len(self.marks("a.svg")), 2)
        self.assertIn("1 value is left out", self.pfa("plot([1, -inf, 2])").stderr)

    def test_slips(self):
        for code, part in [
            ("plot([])", "nothing to plot"), ("plot({})", "nothing to plot"),
            ("plot([0], log: true)", "logarithmic"),
            ("plot([1, 2], [1])", "x has 2 items, but y has 1"), ('plot([1, "a"])', '"a" is a string'),
            ("plot([1], {a: [1, 2]})", 'the series "a" has 2'), ("plot([[1, 2]])", "plot(xs, ys)"),
            ('plot([1, "a"], [1, 2])', "all finite numbers or all names"),
            ('plot([1], kind: "pie")', "heatmap"),
            ('plot([1, 2], log: "x")', "all positive"), ('plot([1], path: "a.jpg")', ".svg"),
            ('plot(table([{x: 1, y: "a"}]))', 'in the column "y"'),
            ('plot(range(200000), kind: "bar")', "room for"),
        ]:
            self.refuses(code, part)
        self.assertEqual(self.files(), [])


if __name__ == "__main__":
    main()
