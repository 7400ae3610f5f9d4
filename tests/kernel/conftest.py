import pytest

from verifier.kernel.syntax.parser import parse


@pytest.fixture(autouse=True)
def _parse_anew():
    """A cached tree would hide a mutant of the parser."""
    parse.cache_clear()
