"""A user's own predictor: numbers, or a fitted linear model of scikit-learn."""

from flint import fmpq

from verifier.kernel import ZERO, excerpt, expect

from .distribution import Distribution
from .formulas import Value, as_rational
from .labels import is_binary_code, label_key

_ADVICE = "Fit it on the same labels, or pass the weights and the bias that score the positive one"


def fitted_point(distribution: Distribution, bias: bool, w: object, w0: Value) -> list[fmpq]:
    """(w, w0), exactly."""
    sign = 1
    if hasattr(w, "fit"):
        expect(hasattr(w, "coef_"), "the model is not fitted, or is not linear: it has no coef_")
        expect(bool(w0 == 0), "a fitted model has its own bias, so give no w0")
        _require_same_features(distribution, w)
        sign, w, w0 = (
            _orientation(distribution, w),
            getattr(w, "coef_", ()),
            getattr(w, "intercept_", 0),
        )
    if hasattr(w, "index") and hasattr(w, "to_numpy") and distribution._titles:
        names = [name for name in w.index if isinstance(name, str)]
        mistake = (
            f"w is indexed by {{}}, but the features are {excerpt(', '.join(distribution._titles))}"
        )
        expect(names in ([], list(distribution._titles)), mistake, ", ".join(names))
    weights, offsets = _numbers(w, "w"), _numbers(w0, "w0")
    count = distribution.dimension
    expect(len(weights) == count, f"w has {len(weights)} entries, but there are {count} features")
    expect(len(offsets) == 1, "w0 must be one number")
    expect(bias or offsets == [ZERO], "this problem has no bias, so w0 must be 0")
    return [sign * x for x in weights + offsets * bias]


def _numbers(values: object, name: str) -> list[fmpq]:
    import numpy as np  # numpy is slow to load

    dense = values.toarray() if hasattr(values, "toarray") else values
    return [as_rational(x, name) for x in np.array(dense, dtype=object).flat]


def _orientation(distribution: Distribution, model: object) -> int:
    """scikit-learn scores its second class, which may be this table's negative one."""
    classes, ours = list(map(str, getattr(model, "classes_", ()))), distribution._signs
    expect(len(classes) in (0, 2), f"the model has {len(classes)} classes, not two")
    if not classes:
        expect(is_binary_code(ours), f"the model has no classes to match the labels. {_ADVICE}")
        return 1
    signs = {label_key(label): sign for label, sign in ours.items()}
    if signs and signs.keys() <= set(map(label_key, classes)):
        first, second = (signs.get(label_key(label), 0) for label in classes)
        return 1 if second > first else -1
    theirs, listed = (", ".join(map(excerpt, list(labels)[:6])) for labels in (classes, ours))
    expect(
        is_binary_code(ours) and is_binary_code(dict(zip(classes, (-1, 1), strict=True))),
        f"the model's classes are {theirs}, but the table's labels are {listed or '+1 and -1'}. "
        + _ADVICE,
    )
    return 1


def _require_same_features(distribution: Distribution, model: object) -> None:
    theirs, ours = list(getattr(model, "feature_names_in_", ())), list(distribution._titles)
    fitted, features = (excerpt(", ".join(names)) for names in (theirs, ours))
    is_same = not theirs or not ours or theirs == ours
    expect(is_same, f"the model was fitted on {fitted}, but the features are {features}")
