"""What the Python package adds to the C API."""

import copy
import gc
import multiprocessing
import os
import pickle
import signal
import threading
import tracemalloc
import unittest
import warnings

import netc
import numpy as np
import pandas as pd
from harness import FolderTest
from netc.sklearn import Classifier, Regressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

LINE = "input x\nweight a = 0.5\nweight b = 0\noutput y = a * x + b\n"
POINTS = {"x": [0, 1, 2, 3], "y": [1.5, 2.5, 4.5, 7.5]}
ENDLESS = 10**9


def predict_points(model):
    return model.predict(POINTS)["y"]


class Arrays(FolderTest):
    def test_every_type_and_layout(self):
        model = netc.compile("input x[2]\noutput y = x[0] - 2 * x[1]")
        x = np.array([[1, 0], [0, 1], [1, 1]])
        packed = np.zeros(3, [("pad", "u1"), ("x", "f8", 2)])
        packed["x"] = x
        types = bool, "u1", "i2", "f2", "f4", ">f8", np.longdouble, object
        layouts = np.asfortranarray(x), x[::-1].copy()[::-1], np.broadcast_to(x, x.shape), packed["x"], x.tolist()
        for given in *(x.astype(kind) for kind in types), *layouts, x.ravel():
            assert_array_equal(model.predict({"x": given})["y"], [1, -2, -1])
        with self.assertRaisesRegex(netc.Error, "no rows"):
            model.predict({"x": x[:0]})

    def test_numbers_are_not_copied_in_python(self):
        model, x = netc.compile(LINE), np.ones(2_000_000, np.float32)[::2]
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.assertEqual(model.predict({"x": x})["y"].sum(), 500_000)
        self.assertLess(tracemalloc.get_traced_memory()[1], 100_000)

    def test_a_data_frame_with_gaps_and_columns_of_no_use(self):
        model = netc.compile('input n else 10\ninput pet: class("cat", "dog")\noutput y = n + pet @ [100, 200]')
        for kind in object, "string", "category":
            table = pd.DataFrame(
                {
                    "when": pd.date_range("2000-01-01", periods=3),
                    "pet": pd.Series(["dog", "cat", None], dtype=kind),
                    "n": pd.array([1, None, 3], dtype="Int64"),
                    7: [[], {}, 1j],
                }
            )
            with self.assertWarnsRegex(netc.DataWarning, "left out 1 of 3"):
                assert_array_equal(model.predict(table)["y"], [201, 110, np.nan])

    def test_a_masked_cell_is_empty(self):
        x = np.ma.array([2, 4], mask=[False, True])
        assert_array_equal(netc.compile("input x else 7\noutput y = x").predict({"x": x})["y"], [2, 7])

    def test_files(self):
        model = netc.load(self.write("line.net", LINE))
        assert_array_equal(model.predict(self.write("x.csv", "x\n2\n4\n"))["y"], [1, 2])
        for x in 2, 6:
            np.savez(self.folder / "x.npz", x=[x, 4])
            assert_array_equal(model.predict(self.folder / "x.npz")["y"], [x / 2, 2])
        model.train(POINTS)
        model.save(self.folder / "line.safetensors")
        fresh = netc.compile(LINE)
        fresh.load_weights(self.folder / "line.safetensors")
        assert_array_equal(predict_points(fresh), predict_points(model))

    def test_results_outlive_the_model(self):
        outputs = predict_points(netc.compile(LINE))
        gc.collect()
        outputs *= 2
        assert_array_equal(outputs, [0, 1, 2, 3])


class Models(unittest.TestCase):
    def test_shapes_and_defines(self):
        model = netc.compile("const n = 1\nconst k = [0, 0]\ninput x[n]\noutput y = k * sum(x)", n=3, k=np.arange(2))
        self.assertEqual((model.inputs, model.outputs), ({"x": (3,)}, {"y": (2,)}))
        assert_array_equal(model.predictor()([1, 2, 3]), [0, 6])
        self.assertIn("define", netc.compile(LINE).show("llvm"))

    def test_derivatives(self):
        model = netc.compile(LINE)
        self.assertEqual(model.gradient(POINTS), (27.25, {"a": -27, "b": -13}))
        assert_array_equal(model.jacobian(POINTS), np.full((4, 1, 1), 0.5))
        assert_array_equal(model.jvp(POINTS, {"a": 1})["y"], POINTS["x"])
        self.assertEqual(model.vjp(POINTS, {"y": np.ones(4)})["a"], 6)
        self.assertEqual(model.hvp(POINTS, {"b": 1}), {"a": 6, "b": 4})
        self.assertEqual(model.step(POINTS, method="gd", rate=1), 27.25 / 4)
        self.assertEqual(model.weights["b"], 13 / 4)

    def test_weights(self):
        model = netc.compile(LINE)
        model.weights["a"] = 2
        model.weights = {"b": 1}
        self.assertEqual(dict(model.weights), {"a": 2, "b": 1})
        self.assertEqual(model.evaluate(POINTS)["error"], 0.125)
        with self.assertRaisesRegex(ValueError, "read-only"):
            model.weights["a"][...] = 3
        self.assertEqual(pickle.loads(pickle.dumps(model.weights)), {"a": 2, "b": 1})

    def test_errors_and_warnings(self):
        with self.assertRaisesRegex(netc.Error, r"(?s)<source>:2:.*\^") as raised:
            netc.compile("input x\noutput y = z")
        self.assertEqual(str(pickle.loads(pickle.dumps(raised.exception))), str(raised.exception))
        model = netc.compile(LINE)
        with self.assertRaisesRegex(netc.Error, "epoks"):
            model.train(POINTS, epoks=1)
        with self.assertRaisesRegex(TypeError, "mapping"):
            model.predict(np.ones(3))
        with self.assertWarns(netc.DataWarning) as warned:
            model.gradient({"p": [1, 2], "q": [3, 4]})
        self.assertEqual(warned.filename, __file__)

    def test_pickling_and_other_processes(self):
        model = netc.compile("input x: scaled\noutput y: scaled = dense([x], 1)")
        model.train(POINTS, precision="f64")
        assert_array_equal(predict_points(copy.deepcopy(model)), predict_points(model))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert_array_equal(pool.apply(predict_points, [model]), predict_points(model))

    def test_a_predictor(self):
        model = netc.compile("input x[2]\nweight a = 1\ns[2] = prev(s) + a * x\noutput y = s")
        predictor = model.predictor()
        self.assertEqual(predictor(np.float32([1, 2])).dtype, np.float32)
        self.assertEqual(predictor(np.arange(4.0)[::2]).dtype, np.float64)
        assert_array_equal(predictor.state, [1, 4])
        predictor.state = [10, 20]
        model.weights["a"] = 2
        del model
        predictor.refresh()
        out = np.empty(2, np.float32)
        self.assertIs(predictor(inputs=[1, 1], out=out), out)
        assert_array_equal(out, [12, 22])
        for arguments in [np.ones(3)], [np.ones(2), out], [out, np.ones(3, np.float32)], [out, b"12345678"]:
            with self.assertRaises(netc.Error):
                predictor(*arguments)
        for arguments, keywords in ([], {}), ([out] * 3, {}), ([out], {"into": out}):
            with self.assertRaises(TypeError):
                predictor(*arguments, **keywords)


class Training(unittest.TestCase):
    def test_progress(self):
        seen = []
        result = netc.compile(LINE).train(POINTS, on_progress=lambda now: seen.append(now) or now.epoch < 3)
        self.assertEqual([now.epoch for now in seen if now.epoch_ended], [1, 2, 3])
        self.assertEqual((result["stopped"], result["epochs"], seen[0].validation_error), ("cancelled", 3, None))
        assert_allclose(result["curve"][:, 1], [now.error for now in seen if now.epoch_ended])

    def test_an_exception_in_a_callback(self):
        with self.assertRaises(ZeroDivisionError):
            netc.compile(LINE).train(POINTS, on_progress=lambda _: 1 / 0)

    def test_another_thread_runs_and_cancels(self):
        model = netc.compile(LINE)
        timer = threading.Timer(0.2, model.cancel)
        timer.start()
        self.assertEqual(model.train(POINTS, epochs=ENDLESS)["stopped"], "cancelled")

    def test_ctrl_c_keeps_the_weights_so_far(self):
        model = netc.compile(LINE)
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
            model.train(POINTS, epochs=ENDLESS)
        self.assertGreater(model.weights["a"], 0.5)


class Estimators(unittest.TestCase):
    def test_the_checks_of_scikit_learn(self):
        with warnings.catch_warnings(action="ignore"):
            for kind in Regressor, Classifier:
                check_estimator(kind(epochs=30, defines={"units": 8}, rate=0.02))

    def test_a_pipeline_under_cross_validation(self):
        pipeline = make_pipeline(StandardScaler(), Regressor())
        self.assertGreater(cross_val_score(pipeline, *make_friedman1(600, 5, random_state=0), cv=3).min(), 0.95)
