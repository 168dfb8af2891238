"""Spreading tasks over this machine's cores, a Dask cluster, or any other executor."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from multiprocessing import parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from threading import Thread
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tailorcat import __version__
from tailorcat.errors import UserError

if TYPE_CHECKING:
    from tailorcat.lab.studies.experiment import Cells, Experiment, Task

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")} | {"VECLIB_MAXIMUM_THREADS": "1"}
"""More would fight over the cores, and could change the last digits of a sum."""
MOST_WORKERS = 61 if sys.platform == "win32" else 1024
RESUME = "Run the study again to go on from where it stopped."


@dataclass(frozen=True)
class Workers:
    count: int
    submit: "Callable[[Task], Future[Cells]]"

    def results(self, tasks: "Iterable[Task]") -> "Iterator[Cells]":
        """As they finish. Only a few tasks are out at a time, so that stopping leaves little to cancel."""
        waiting = iter(tasks)
        out: set[Future[Cells]] = set()
        try:
            while out := out | set(map(self.submit, islice(waiting, 4 * self.count - len(out)))):
                # Without a timeout, Windows would not deliver Ctrl-C.
                done, out = wait(out, timeout=1, return_when=FIRST_COMPLETED)
                yield from (each.result() for each in done)
        except BrokenExecutor:
            raise UserError(f"A worker died, perhaps for lack of memory: try fewer --workers. {RESUME}") from None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _work(experiment: "Experiment", task: "Task", version: str = __version__) -> "Cells":
    from tailorcat.lab.studies.experiment import compute

    if version != __version__:
        raise UserError(f"A worker has tailorcat {__version__}, not {version}. Install the same version everywhere.")
    return compute(experiment, task)


@contextmanager
def on_executor(experiment: "Experiment", executor: Executor, count: int) -> Iterator[Workers]:
    yield Workers(count, lambda task: executor.submit(_work, experiment, task, __version__))


class _Worker(SpawnProcess):
    def start(self) -> None:
        # A spawned process runs its parent's main script again, unless there is none. Workers need nothing from it.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        before = {name: os.environ[name] for name in ONE_THREAD if name in os.environ}
        os.environ.update(ONE_THREAD)
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main
            for name in ONE_THREAD:
                del os.environ[name]
            os.environ.update(before)


class _Context(SpawnContext):
    def __init__(self) -> None:
        self.made: list[_Worker] = []

    def Process(self, *args: Any, **options: Any) -> _Worker:  # type: ignore[override]
        self.made.append(_Worker(*args, **options))
        return self.made[-1]


_held: "list[Experiment]" = []
"""In a worker: the study, sent once."""


def _begin(pickled: bytes) -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()
    _held.append(pickle.loads(pickled))


def _work_on_held(task: "Task") -> "Cells":
    return _work(_held[0], task)


@contextmanager
def on_cores(experiment: "Experiment", count: int) -> Iterator[Workers]:
    """Even one worker is a process of its own, since this one's BLAS may have several threads."""
    context = _Context()
    # As bytes, so that starting a worker does not wait for it to import NumPy.
    with ProcessPoolExecutor(min(count, MOST_WORKERS), context, _begin, (pickle.dumps(experiment),)) as pool:
        try:
            yield Workers(count, lambda task: pool.submit(_work_on_held, task))
        except BaseException:
            for worker in context.made:
                if worker.is_alive():
                    worker.terminate()
            raise


@contextmanager
def on_cluster(experiment: "Experiment", address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UserError('--scheduler needs Dask. In the folder of tailorcat, run: pip install ".[dask]"') from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise UserError(f"The scheduler at {address} has had no workers for a minute. Start some.") from None
        # Unlike scattered data, a task's result is made again when the worker that held it dies.
        held, executor = (
            client.submit(pickle.loads, pickle.dumps(experiment), pure=False),
            client.get_executor(pure=False),
        )
        try:
            count = max(1, sum(client.nthreads().values()))
            yield Workers(count, lambda task: executor.submit(_work, held, task, __version__))
        except (KilledWorker, CancelledError):
            raise UserError(
                f"The cluster at {address} lost its scheduler, or one worker after another. {RESUME}"
            ) from None
