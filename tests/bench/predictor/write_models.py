"""Usage: write_models.py FOLDER

Saves each model for netc and for ONNX Runtime, with the same weights.
"""

import sys
from pathlib import Path

import netc
import numpy as np
import onnx
from onnx.helper import make_node

INPUTS = 8
HIDDEN = {"dense": "g = tanh(dense(x, n)); h = tanh(dense(g, n))", "gru": "h = gru(x, n)", "lstm": "h = lstm(x, n)"}


def dense_graph(w):
    nodes = [
        make_node("Gemm", ["x", "g.w", "g.b"], ["g.sum"]),
        make_node("Tanh", ["g.sum"], ["g"]),
        make_node("Gemm", ["g", "h.w", "h.b"], ["h.sum"]),
        make_node("Tanh", ["h.sum"], ["h"]),
        make_node("Gemm", ["h", "y.w", "y.b"], ["y"]),
    ]
    return nodes, w, {"x": [1, INPUTS]}, {"y": [1, 1]}


def recurrent_graph(w, kind, n):
    is_gru = kind == "gru"
    order, states = ([1, 0, 2], "h") if is_gru else ([0, 3, 1, 2], "hc")

    def gates(array):
        return np.concatenate([array.T[k * n : (k + 1) * n] for k in order])[None]

    biases = (w["h.bx"], w["h.bh"]) if is_gru else (w["h.b"], 0 * w["h.b"])
    constants = {"W": gates(w["h.wx"]), "R": gates(w["h.wh"]), "B": np.hstack([gates(bias) for bias in biases])}
    before = [f"{state}0" for state in states]
    options = {"linear_before_reset": 1} if is_gru else {}
    nodes = [
        make_node(kind.upper(), ["x", "W", "R", "B", "", *before], ["", *states], hidden_size=n, **options),
        make_node("MatMul", ["h", "y.w"], ["y.sum"]),
        make_node("Add", ["y.sum", "y.b"], ["y"]),
    ]
    given = {"x": [1, 1, INPUTS]} | dict.fromkeys(before, [1, 1, n])
    found = {"y": [1, 1, 1]} | dict.fromkeys(states, [1, 1, n])
    return nodes, constants | {"y.w": w["y.w"], "y.b": w["y.b"]}, given, found


def save_onnx(path, nodes, constants, given, found):
    def declared(shapes):
        return [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shapes[name]) for name in shapes]

    tensors = [onnx.numpy_helper.from_array(np.float32(array), name) for name, array in constants.items()]
    graph = onnx.helper.make_graph(nodes, path.stem, declared(given), declared(found), tensors)
    onnx.save(onnx.helper.make_model(graph, ir_version=9, opset_imports=[onnx.helper.make_opsetid("", 17)]), path)


random = np.random.default_rng(0)
for kind, hidden in HIDDEN.items():
    for n in 8, 16, 32, 64:
        model = netc.compile(f"const n = {n}; input x[{INPUTS}]; {hidden}; output y = dense(h, 1)")
        weights = {name: random.uniform(-1, 1, array.shape) / n**0.5 for name, array in model.weights.items()}
        model.weights = weights
        stem = Path(sys.argv[1]) / f"{kind}{n}"
        model.save(stem.with_suffix(".safetensors"))
        graph = dense_graph(weights) if kind == "dense" else recurrent_graph(weights, kind, n)
        save_onnx(stem.with_suffix(".onnx"), *graph)
