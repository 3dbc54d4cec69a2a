"""netc compiles network functions to machine code, trains them and runs them.

>>> model = netc.compile(source)
>>> model.train({"x": inputs, "y": targets}, epochs=500)
>>> model.predict({"x": fresh})["y"]
"""

from netc._core import Error, Predictor
from netc._core import version as __version__
from netc._model import DataWarning, Model, Progress, Weights, compile, load

__all__ = ["DataWarning", "Error", "Model", "Predictor", "Progress", "Weights", "__version__", "compile", "load"]
