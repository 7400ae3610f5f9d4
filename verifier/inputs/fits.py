"""A user's own predictor: numbers, or a fitted linear model of scikit-learn."""

from flint import fmpq

from verifier.kernel import ZERO, excerpt, expect

from .distribution import Distribution
from .formulas import Value, as_rational
from .labels import label_key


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
    classes = [label_key(str(label)) for label in getattr(model, "classes_", ())]
    expect(len(classes) in (0, 2), f"the model has {len(classes)} classes, not two")
    signs = {label_key(label): sign for label, sign in distribution._signs.items()}
    return -1 if [signs.get(label) for label in classes] == [1, -1] else 1


def _require_same_features(distribution: Distribution, model: object) -> None:
    theirs, ours = list(getattr(model, "feature_names_in_", ())), list(distribution._titles)
    fitted, features = (excerpt(", ".join(names)) for names in (theirs, ours))
    is_same = not theirs or not ours or theirs == ours
    expect(is_same, f"the model was fitted on {fitted}, but the features are {features}")
