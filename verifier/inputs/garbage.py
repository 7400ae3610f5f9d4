"""Python's collector of cycles, which large tables keep busy for nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 200_000


@contextmanager
def rarely_collected() -> Iterator[None]:
    """Rows and balls are many small objects without cycles, and each collection walks them all."""
    usual = gc.get_threshold()
    is_ours = 0 < usual[0] < _ALLOCATIONS  # another thread, or the user, may have been first
    if is_ours:
        gc.set_threshold(_ALLOCATIONS, *usual[1:])
    try:
        yield
    finally:
        if is_ours:
            gc.set_threshold(*usual)
