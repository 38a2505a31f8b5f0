"""Workers on a Dask cluster, behind the same `map` as the local threads.

Nothing is kept on a worker that the scheduler could not make again, so a task whose worker dies
simply runs on another.
"""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from phylomotif.errors import PhylomotifError
from phylomotif.parallel import Progress, Workers, local_workers, no_progress

_CONNECT_SECONDS = 5
_PACKAGE = "phylomotif"


@contextmanager
def open_workers(
    threads: int | None = None, scheduler: str | None = None, progress: Progress = no_progress
) -> Iterator[Workers]:
    """The workers of the Dask scheduler at this address or, without one, local threads."""
    if scheduler is None:
        with local_workers(threads) as workers:
            yield workers
        return
    if threads is not None:
        raise PhylomotifError(
            "--threads does not apply with --scheduler", "Use `dask worker --nthreads`."
        )
    try:
        import dask
        import distributed
    except ImportError:
        raise PhylomotifError(
            "--scheduler needs Dask", "Install it with `pip install distributed`."
        ) from None

    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
        _connect(distributed, scheduler) as client,
    ):
        try:
            if not client.nthreads():
                progress("Waiting for a worker to join the scheduler", 0, 0)
                client.wait_for_workers(1)
            _check_versions(client)
            yield _Cluster(_Submitter(client), sum(client.nthreads().values()), client)
        except distributed.KilledWorker as error:
            raise PhylomotifError(
                "one task ended several workers in turn", "Give the workers more memory."
            ) from error
        except Exception as error:
            is_lost = isinstance(error, CancelledError | distributed.comm.CommClosedError)
            if not is_lost and client.status == "running":
                raise
            raise PhylomotifError(
                f"the connection to the scheduler at {scheduler} was lost",
                "Start it again, and repeat the command.",
            ) from error


def _connect(distributed: Any, address: str) -> Any:
    remedy = "Start one with `dask scheduler`, and give the address it prints: tcp://HOST:PORT."
    if not address.strip():  # Dask would start a cluster of its own
        raise PhylomotifError("--scheduler is empty", remedy)
    try:
        return distributed.Client(address.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise PhylomotifError(f"no Dask scheduler answers at {address}", remedy) from error
    except (ValueError, TypeError, RuntimeError) as error:
        raise PhylomotifError(f"cannot use the address {address} ({error})", remedy) from error


def _check_versions(client: Any) -> None:
    ours = version(_PACKAGE)
    for worker, theirs in client.run(version, _PACKAGE, on_error="return").items():
        if theirs != ours:
            has = f"version {theirs}" if isinstance(theirs, str) else "no installation"
            raise PhylomotifError(
                f"the worker at {worker} has {has} of {_PACKAGE}, and this is {ours}",
                "Start the scheduler and its workers from the same environment as this command.",
            )


@dataclass(frozen=True)
class _Cluster(Workers):
    client: Any = None

    def in_flight(self) -> int:
        """A batch system adds workers while the job runs."""
        return 4 * max(sum(self.client.nthreads().values()), 1)


class _Submitter(Executor):
    """Sends a task once for all its items, and both as bytes that Dask does not look into."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._task: object = None
        self._sent: object = None

    def submit(self, task: Callable[..., Any], /, *items: Any, **_: Any) -> Any:
        if task is not self._task:
            self._task = task
            self._sent = self._client.submit(bytes, pickle.dumps(task), pure=False)
        return self._client.submit(_call, self._sent, pickle.dumps(items), pure=False)


def _call(task: bytes, items: bytes) -> Any:
    return _unpickled(task)(*pickle.loads(items))


@lru_cache(maxsize=1)
def _unpickled(task: bytes) -> Any:
    """A worker's threads share one task, as local threads do."""
    return pickle.loads(task)
