"""Which files hold claims. The pytest plugin asks this of every file, so it imports nothing."""

import re
from pathlib import Path

_IMPORT = re.compile(rb"^(from verifier import|import verifier\b)", re.MULTILINE)


def is_claim_file(path: Path, holding: bytes = b"Claim(") -> bool:
    """A Python file, other than a test module, that imports `verifier` and builds a Claim."""
    if (
        path.suffix != ".py"
        or re.fullmatch(r"test_.*|.*_test|conftest", path.stem)
        or not path.is_file()
    ):
        return False
    source = path.read_bytes()
    return holding in source and bool(_IMPORT.search(source))
