"""Built objects, on each target, against every other way of predicting."""

import io

import netc
import numpy as np
import pandas as pd
from harness import NETC, STRICT, FolderTest
from numpy.testing import assert_allclose

SOURCES = {
    "scaled": "input x[3]: scaled\ninput gain\nh = gelu(dense(x, 19))\noutput y: scaled = gain * dense(h, 2)",
    "classes": "input x[3]\ninput pet: class(3)\noutput kind: class(3) = dense(tanh(dense(concat(x, pet), 9)), 3)",
    "memory": "input x[3]: scaled\ns = prev(s, 1) / 2 + sin(x[0])\noutput y = s * dense(gru(lstm(x, 7), 5), 2)",
}
ROWS = 12
random = np.random.default_rng(0)
DATA = {
    "x": random.normal([0, 5, -2], [1, 3, 0.5], (ROWS, 3)).astype(np.float32),
    "gain": random.normal(size=ROWS).astype(np.float32),
    "pet": np.arange(ROWS) % 3,
    "y": random.normal(1, 3, (ROWS, 2)).astype(np.float32),
    "kind": np.array(["a", 'say "??/"', "é"] * (ROWS // 3)),
}
CLOSE = {"rtol": 2e-5, "atol": 2e-5}

# Each model reads its rows from standard input, and prints its outputs.
PROGRAM = r"""
#include <stdio.h>
#include "scaled.h"
#include "classes.h"
#include "memory.h"

#define RUN(NAME, CALL) \
  for (int row = 0; row < ROWS; ++row) { \
    float inputs[NAME##_inputs], outputs[NAME##_outputs]; \
    for (int k = 0; k < NAME##_inputs; ++k) if (scanf("%f", &inputs[k]) != 1) return 1; \
    CALL; \
    for (int k = 0; k < NAME##_outputs; ++k) printf("%.9g ", outputs[k]); \
  }

int main(void) {
  memory_state state;
  memory_reset(&state);
  RUN(scaled, scaled_predict(inputs, outputs))
  RUN(classes, classes_predict(inputs, outputs))
  RUN(memory, memory_predict(&state, inputs, outputs))
  return 0;
}
"""


def trained(source, **settings):
    model = netc.compile(source)
    model.train(DATA, epochs=20, rate=0.02, **settings)
    return model


def rows_for(model):
    return np.column_stack([DATA[name] for name in model.inputs]).astype(np.float32)


def answers_of(model):
    [answers] = model.predict(DATA).values()
    return answers


def numbers_in(text):
    return np.array(text.split(), float)


class Agreement(FolderTest):
    @classmethod
    def setUpClass(cls):
        cls.models = {name: trained(source) for name, source in SOURCES.items()}

    def link(self, flags, *compiler):
        for name, model in self.models.items():
            model.save(self.folder / f"{name}.safetensors")
            self.call(NETC, "build", f"{name}.safetensors", "-o", f"{name}.o", *flags)
        objects = [f"{name}.o" for name in self.models]
        self.call(*compiler, *STRICT, f"-DROWS={ROWS}", self.write("main.c", PROGRAM), *objects, "-lm", "-o", "main")

    def assert_agrees(self, *command):
        given = " ".join(str(cell) for model in self.models.values() for cell in rows_for(model).flat)
        expected = np.concatenate([answers_of(model).ravel() for model in self.models.values()])
        assert_allclose(numbers_in(self.call(*command, given=given)), expected, **CLOSE)

    def test_the_command_a_predictor_and_a_batch(self):
        np.savez(self.folder / "data.npz", **DATA)
        for model in self.models.values():
            model.save(self.folder / "model.safetensors")
            table = pd.read_csv(io.StringIO(self.call(NETC, "predict", "model.safetensors", "data.npz")))
            assert_allclose(table.select_dtypes("number"), answers_of(model), **CLOSE)
            predictor = model.predictor()
            assert_allclose([predictor(row) for row in rows_for(model)], answers_of(model), **CLOSE)

    def test_three_objects_in_one_program(self):
        for flags in [], ["--cpu", "native"]:
            self.link(flags, "cc", "-std=c99", "-Wl,--fatal-warnings")
            self.assert_agrees("./main")

    def test_the_oldest_x86_64(self):
        self.link(["--target", "x86-64"], "c++")
        self.assert_agrees("qemu-x86_64", "-cpu", "qemu64", "./main")

    def test_aarch64(self):
        self.link(["--target", "aarch64"], "aarch64-linux-gnu-gcc", "-static")
        self.assert_agrees("qemu-aarch64", "./main")

    def test_cortex_m(self):
        for target, cpu, floats in ("cortex-m", "m0", "soft"), ("cortex-m3", "m3", "soft"), ("cortex-m4", "m4", "hard"):
            with self.subTest(target):
                compiler = "arm-none-eabi-gcc", "--specs=rdimon.specs", "-mthumb", f"-mfloat-abi={floats}"
                self.link(["--target", target], *compiler, f"-mcpu=cortex-{cpu}", "-Wl,--fatal-warnings,-z,noexecstack")
                self.assertIn("Microcontroller", self.call("readelf", "--arch-specific", "memory.o"))
                # qemu-user cannot start a Cortex-M, but a larger core runs the same instructions.
                self.link(["--target", target], *compiler, "-mcpu=cortex-a7", "-Wl,--no-warn-mismatch")
                self.assert_agrees("qemu-arm", "./main")


class EntryPoints(FolderTest):
    def run_c(self, model, statements, **options):
        model.build(self.folder / "m.o", **options)
        program = f"""
            #include <stdio.h>
            #include "m.h"
            #define SHOW(a) for (size_t k = 0; k < sizeof a / sizeof *a; ++k) printf("%.17g ", (double)a[k])
            int main(void) {{ {statements} }}
        """
        self.call("cc", *STRICT, self.write("main.c", program), "m.o", "-lm", "-o", "main")
        return self.call("./main")

    def test_the_jacobian_and_the_gradient(self):
        for precision, real, suffix, tolerance in ("f32", "float", "", 1e-4), ("f64", "double", "_f64", 1e-10):
            model = trained(SOURCES["scaled"], precision=precision)
            output = self.run_c(
                model,
                f"""{real} x[] = {{1, 2, -3, 0.5}}, y[] = {{4, 5}}, jacobian[8], error[1], gradient[m_weights];
                m_jacobian{suffix}(x, jacobian); m_gradient{suffix}(x, y, error, gradient);
                SHOW(jacobian); SHOW(error); SHOW(gradient);""",
                extras=["jacobian", "gradient"],
            )
            pattern = {"x": [[1, 2, -3]], "gain": [0.5], "y": [[4, 5]]}
            error, gradient = model.gradient(pattern)
            expected = np.concatenate([model.jacobian(pattern), error, *gradient.values()], axis=None)
            assert_allclose(numbers_in(output), expected, rtol=tolerance, atol=tolerance)

    def test_labels_and_a_wrong_class(self):
        statements = """float x[m_inputs] = {0}, y[m_outputs]; x[m_input_pet] = 3; m_predict(x, y); SHOW(y);
            printf("%s|%s", m_labels_kind[1], m_labels_kind[2]);"""
        self.assertEqual(self.run_c(trained(SOURCES["classes"]), statements), 'nan nan nan say "??/"|é')

    def test_a_status_for_what_may_not_settle(self):
        model = netc.compile("input x\nsettle h = x * h + 1\noutput y = h")
        statements = 'float x[] = {0.5, -1}, y; for (int k = 0; k < 2; ++k) printf("%d ", m_predict(x + k, &y) > 0);'
        self.assertEqual(self.run_c(model, statements), "0 1 ")

    def test_large_working_memory_is_not_on_the_stack(self):
        model = netc.compile("input x[2]\noutput y = dense(softmax(dense(x, 40000)), 2) * 10000")
        output = self.run_c(model, "float x[] = {90, 2}, y[2]; if (m_predict(x, y) == 0) SHOW(y);")
        self.assertIn("from the heap", (self.folder / "m.h").read_text())
        assert_allclose(numbers_in(output), model.predict({"x": [[90, 2]]})["y"][0], rtol=1e-3)

    def test_refusals(self):
        model = trained(SOURCES["memory"])
        for words, options in (
            ("no target named", {"target": "abacus"}),
            ("no processor named", {"cpu": "abacus"}),
            ("jacobian and gradient", {"extras": ["hessian"]}),
            ("whole sequences", {"extras": ["gradient"]}),
        ):
            with self.assertRaisesRegex(netc.Error, words):
                model.build(self.folder / "m.o", **options)
        self.assertEqual(list(self.folder.iterdir()), [])
