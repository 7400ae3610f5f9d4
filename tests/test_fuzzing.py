from random import Random

import pytest

from tests import fuzzing


@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_damaged_input_gives_a_result_or_a_refusal(target, tmp_path):
    random = Random(0)
    for _ in range(600):
        fuzzing.try_once(target, random, tmp_path / "table")


def test_a_crash_is_reported_with_its_input():
    def crashing(random, scratch):
        yield "the culprit"
        raise KeyError

    with pytest.raises(KeyError, match="the culprit"):
        fuzzing.try_once(crashing, Random(0), None)
