"""On-line training in FANN, with its fastest, piecewise-linear sigmoid. It draws its own weights."""

import ctypes
import tempfile

import numpy as np


def prepare(case, data, _weights):
    fann, handle, widths = ctypes.CDLL("libfloatfann.so.2"), ctypes.c_void_p, case.sizes["widths"]
    fann.fann_create_standard.restype = fann.fann_read_train_from_file.restype = handle
    with tempfile.NamedTemporaryFile() as file:
        header = f"{case.count} {widths[0]} {widths[-1]}"
        np.savetxt(file.name, np.hstack([data["x"], data["y"]]), "%.6f", header=header, comments="")
        patterns = handle(fann.fann_read_train_from_file(file.name.encode()))
    network = handle(fann.fann_create_standard(len(widths), *widths))
    fann.fann_set_training_algorithm(network, 0)  # incremental
    fann.fann_set_train_error_function(network, 0)  # linear

    def train(epochs):
        for _ in range(epochs):
            fann.fann_shuffle_train_data(patterns)
            fann.fann_train_epoch(network, patterns)
        return epochs

    return train, None
