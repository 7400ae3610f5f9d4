"""Running tasks on this machine or on a Dask cluster, with their results in order."""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

from verifier.kernel import InputError, excerpt, expect

if TYPE_CHECKING:
    from distributed import Client

Result = TypeVar("Result")
_CONNECT_SECONDS = 5
_IN_FLIGHT = 32  # tasks for each worker, so that a slow one does not leave the others idle
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_log = logging.getLogger("verifier")


class Workers:
    """Use it in a `with` block. Its processes start on first use, and end with the block."""

    def __init__(self, jobs: int = 1, scheduler: str | None = None):
        """`jobs` = -1 uses every core."""
        expect(jobs >= 1 or jobs == -1, "jobs must be at least 1, or -1 for every core")
        self.jobs, self.scheduler, self.exits = jobs, scheduler, ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.exits.close()

    def in_order(
        self, function: Callable[..., Result], tasks: Iterable[tuple[object, ...]]
    ) -> Iterator[Result]:
        if self.jobs == 1 and self.scheduler is None:
            yield from (function(*task) for task in tasks)
            return
        running: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                running.append(self._executor.submit(function, *task))
                while len(running) > _IN_FLIGHT * self._count():
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())
        except BrokenExecutor:
            raise ChildProcessError("a worker was killed, perhaps for lack of memory") from None

    @cached_property
    def _executor(self) -> Executor:
        if self.scheduler is not None:
            return self._client.get_executor(pure=False)  # Dask reruns the tasks of a dead worker
        from joblib.externals import loky

        pool = loky.ProcessPoolExecutor(
            self._count(), initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        self.exits.callback(pool.shutdown, kill_workers=True)
        return pool

    @cached_property
    def _client(self) -> "Client":
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "a scheduler needs Dask: install this package with its 'dask' extra"
            ) from None
        try:
            client = Client(self.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {excerpt(self.scheduler)}: {error}"
            ) from None
        return self.exits.enter_context(client)

    def _count(self) -> int:
        if self.scheduler is not None:
            return max(1, self._cluster_size())
        from joblib import cpu_count

        return cpu_count() if self.jobs == -1 else self.jobs

    def _cluster_size(self) -> int:
        try:
            return len(self._client.nthreads())
        except (CancelledError, OSError) as error:
            raise ConnectionError(f"the Dask scheduler was lost ({type(error).__name__})") from None

    def _result(self, future: Future[Result]) -> Result:
        has_warned = False
        while self.scheduler is not None and not wait([future], _CONNECT_SECONDS).done:
            if not self._cluster_size() and not has_warned:
                _log.warning("The Dask scheduler has no worker. Waiting for one to join.")
                has_warned = True
        try:
            return future.result()
        except CancelledError:
            raise ConnectionError("the Dask scheduler was lost") from None


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
