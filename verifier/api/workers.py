"""Running tasks on this machine or on a Dask cluster: results in order, and few in flight."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from verifier.kernel.refusals import InputError, excerpt, expect

Result = TypeVar("Result")
_CONNECT_SECONDS = 5


def in_order(
    function: Callable[..., Result],
    tasks: Iterable[tuple[Any, ...]],
    jobs: int,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """`jobs` = -1 uses every core."""
    expect(jobs >= 1 or jobs == -1, "jobs must be at least 1, or -1 for every core")
    if scheduler is not None:
        return _on_cluster(function, tasks, _connected(scheduler))
    if jobs == 1:
        return (function(*task) for task in tasks)
    from joblib import Parallel, delayed

    return Parallel(n_jobs=jobs, return_as="generator", batch_size=1)(
        delayed(function)(*task) for task in tasks
    )


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "a scheduler needs Dask: install this package with its 'dask' extra"
        ) from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {excerpt(address)}: {error}") from None


def _on_cluster(
    function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], client: Any
) -> Iterator[Result]:
    """Dask reruns the tasks of a worker that dies."""
    from concurrent.futures import CancelledError

    with client:
        running: deque[Any] = deque()
        try:
            for task in tasks:
                running.append(client.submit(function, *task, pure=False))
                while len(running) > 4 * max(1, len(client.nthreads())):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except (CancelledError, OSError) as error:
            raise ConnectionError(f"the Dask scheduler was lost ({type(error).__name__})") from None
