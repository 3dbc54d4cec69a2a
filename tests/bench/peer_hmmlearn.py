"""Baum–Welch in hmmlearn, with its faster, scaled recursion."""

from hmmlearn.hmm import CategoricalHMM


def prepare(case, data, weights):
    symbols, lengths = data["symbol"].reshape(-1, 1), [case.steps] * case.count

    def model(iterations):
        made = CategoricalHMM(
            len(weights["start"]), n_iter=iterations, tol=-1, init_params="", implementation="scaling"
        )
        made.startprob_, made.transmat_, made.emissionprob_ = (weights[name] for name in ("start", "move", "emit"))
        return made

    def train(epochs):
        return model(epochs).fit(symbols, lengths).monitor_.iter

    return train, lambda: -model(0).score(symbols, lengths) / len(symbols)
