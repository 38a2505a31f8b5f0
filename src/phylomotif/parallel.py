"""Run independent tasks side by side, with results in the order of their inputs."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from phylomotif import limits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many steps are finished, and how many there are (0: unknown)."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The library prints nothing unasked."""


@dataclass(frozen=True)
class Workers:
    """Where tasks run. Without an executor they run one by one in the calling thread."""

    executor: Executor | None = None
    count: int = 1

    def in_flight(self) -> int:
        return 4 * self.count

    def map(self, task: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        """Only a few items are in flight at once, so a stream of them takes bounded memory."""
        if self.executor is None:
            yield from map(task, items)
            return
        running: deque[Future[_Result]] = deque()
        try:
            for item in items:
                running.append(self.executor.submit(task, item))
                if len(running) >= self.in_flight():
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


SERIAL = Workers()


class Stage:
    """Runs tasks as the steps of one stage of progress, which may learn its length as it goes."""

    def __init__(self, name: str, workers: Workers, progress: Progress) -> None:
        self._name, self._workers, self._progress, self._done = name, workers, progress, 0
        self.later = 0  # the steps that are expected after those of the next `map`

    def map(self, task: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        items = list(items)
        total = self._done + len(items) + self.later
        self._progress(self._name, self._done, total)
        for result in self._workers.map(task, items):
            self._done += 1
            self._progress(self._name, self._done, total)
            yield result


def available_cores() -> int:
    """The cores that this process may use, which under SLURM are fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def local_workers(threads: int | None = None) -> Iterator[Workers]:
    """A pool of threads, by default one a core. The kernels release the interpreter lock."""
    count = threads or available_cores()
    limits.THREADS.check(count)
    if count == 1:
        yield SERIAL
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(pool, count)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
