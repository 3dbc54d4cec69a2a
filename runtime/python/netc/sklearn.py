# mypy: disable-error-code="import-untyped, import-not-found, misc"
"""Estimators for scikit-learn.

`source` is a model with one input and one output. If it has the constants `inputs` and `outputs`, they are set to the
number of columns, and of targets or classes. By default it has one hidden layer, of `units` = 64.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import netc

_HIDDEN_LAYER = """
const inputs = 1
const outputs = 1
const units = 64
input x[inputs]: scaled
hidden = tanh(dense(x, units))
"""
_NUMBERS = {"dtype": [np.float64, np.float32], "ensure_all_finite": True}


class _Estimator(BaseEstimator):
    """A setting that is None comes from the source's train blocks. `settings` holds any others."""

    _default_source: str

    def __init__(
        self,
        source: str | None = None,
        *,
        defines: dict[str, Any] | None = None,
        method: str | None = None,
        rate: float | None = None,
        batch: int | str | None = None,
        epochs: int | None = None,
        decay: float | None = None,
        settings: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.source = source
        self.defines = defines
        self.method = method
        self.rate = rate
        self.batch = batch
        self.epochs = epochs
        self.decay = decay
        self.settings = settings
        self.random_state = random_state

    def _fit(self, features: NDArray[Any], targets: NDArray[Any], outputs: int) -> None:
        source = self._default_source if self.source is None else self.source
        sizes = {"inputs": features.shape[1], "outputs": outputs}
        declared = {name: size for name, size in sizes.items() if re.search(rf"(?m)(^|;)\s*const\s+{name}\b", source)}
        model = netc.compile(source, **{**declared, **(self.defines or {})})
        if len(model.inputs) != 1 or len(model.outputs) != 1:
            raise netc.Error("error: an estimator's model must have one input and one output")
        self._names = (*model.inputs, *model.outputs)

        settings = {key: getattr(self, key) for key in ("method", "rate", "batch", "epochs", "decay")}
        if self.random_state is not None:
            settings["seed"] = check_random_state(self.random_state).randint(2**31)
        given = {key: value for key, value in settings.items() if value is not None}
        data = dict(zip(self._names, (features, targets), strict=True))
        self.training_ = model.train(data, **{**given, **(self.settings or {})})
        self.model_ = model

    def _predict(self, features: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        checked = validate_data(self, features, reset=False, **_NUMBERS)
        return self.model_.predict({self._names[0]: checked})[self._names[1]].reshape(len(checked), -1)


class Regressor(RegressorMixin, _Estimator):
    _default_source = _HIDDEN_LAYER + "output y: scaled = dense(hidden, outputs)\ntrain { rate = 0.005 }\n"

    def fit(self, X: ArrayLike, y: ArrayLike) -> "Regressor":
        features, targets = validate_data(self, X, y, multi_output=True, y_numeric=True, **_NUMBERS)
        self._target_shape = targets.shape[1:]
        self._fit(features, targets, int(np.prod(self._target_shape)))
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        outputs = self._predict(X)
        return outputs.reshape(len(outputs), *self._target_shape)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class Classifier(ClassifierMixin, _Estimator):
    _default_source = _HIDDEN_LAYER + "output y: class(outputs) = dense(hidden, outputs)\ntrain { rate = 0.005 }\n"

    def fit(self, X: ArrayLike, y: ArrayLike) -> "Classifier":
        features, labels = validate_data(self, X, y, **_NUMBERS)
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        self._fit(features, indices, len(self.classes_))
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        probabilities = self._predict(X)[:, : len(self.classes_)]
        # The model may compute in f32, or have more classes than the data had.
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])
