"""Past a limit, the refusal names it, is short, and needs less than 4 GiB."""

import resource

from harness import CommandTest, caps_memory

X, Y = "input x\n", "output y = dense(x, 1)\n"
LONG = "a" * 100_000


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


@caps_memory
class Limits(CommandTest):
    def assert_refused(self, source, words, flags="", data="x,y\n1,2\n"):
        self.write("m.net", source)
        self.write("d.csv", data)
        process = self.start(f"train m.net d.csv {flags}", preexec_fn=capped)
        notes = process.communicate(timeout=120)[1]
        self.assertEqual(process.returncode, 1, notes[:2000])
        self.assertIn(words, notes)
        self.assertLess(len(notes), 2000)

    def test_the_language(self):
        for words, source in {
            "limit of 64 MiB": X + Y + " " * (64 << 20),
            "limit of 256": X + "output y = " + "(" * 257 + "x" + ")" * 257,
            "limit of 100000 terms": X + "output y = x" + "+x" * 100_000,
            "limit of 16": f"input x[{'1, ' * 17}]\n" + Y,
            "limit of 2147483647 elements": "input x[65536, 32768]\n" + Y,
            "limit of 100000000 elements": "const c = [i for i < 100000001]\n" + X + Y,
            "limit of 8": X + "output y = " + "deriv(" * 9 + "sin(x)" + ", x)" * 9,
        }.items():
            with self.subTest(words):
                self.assert_refused(source, words)

    def test_operations_are_counted_as_they_are_read(self):
        self.assert_refused(X + "output y = [x" + ",x" * 30_000_000 + "]", "limit of 10000000 operations")

    def test_operations_are_counted_before_they_are_differentiated(self):
        layers = "".join(f"h{k + 1} = tanh(w * h{k} + 1)\n" for k in range(12_000))
        slope = "deriv(" * 8 + "h12000" + ", x)" * 8
        self.assert_refused(f"{X}weight w = 1\nh0 = x\n{layers}output y = {slope}", "limit of 10000000 operations")
        tower = "".join(f"node f{k + 1}(x) = f{k}(f{k}(x))\n" for k in range(19))
        source = f"{X}node f0(x) = tanh(sin(cos(atan(erf(abs(sin(cos(x))))))))\n{tower}output y = f19(dense(x, 1))"
        self.assert_refused(source, "with its derivatives, the model is past the limit")

    def test_a_cell(self):
        self.assert_refused(X + Y, "16 MiB", data="x,y\n1,2\n" + "1" * ((16 << 20) + 1) + ",2\n")

    def test_memory_is_checked_before_it_is_taken(self):
        for source, flags, rows in [
            (X + "weight w[2e9]\noutput y = x * sum(w)", "", 1),
            (X + "output y: class(2e9) = dense(x, 2e9)", "", 1),
            (X + "h[20000] = tanh(prev(h) + dense(x, 20000))\noutput y = dense(h, 1)", "", 200_000),
            (X + "output y = dense(tanh(dense(x, 20000)), 1)", "--method lm", 1),
        ]:
            with self.subTest(source):
                self.assert_refused(source, "MiB is available", flags, "x,y\n" + "1,2\n" * rows)

    def test_only_a_piece_of_a_long_text_is_quoted(self):
        self.assert_refused(X + f"output y = {LONG}", "unknown name")
        self.assert_refused(f"input {LONG}[3]\noutput y = dense({LONG}, 1)", "no column for")
        self.assert_refused(X + Y + f"train {{ {LONG} = 1 }}", "m.net:3:9")
        self.assert_refused(X + Y + f'train {{ validation = "{LONG}" }}', "name too long")
        self.assert_refused(X + Y, "d.csv:3", data=f"x,y\n1,2\n{LONG},2\n")

    def test_the_parser_gives_up_after_fifty_faults(self):
        self.write("m.net", X + Y + "z = x + 1\n" * 100 + "= 1\n" * 100)
        self.netc("check m.net", status=1, says=["stopping after 50 errors"])
