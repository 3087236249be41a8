"""Where tasks run: in this process, in a pool of processes, or on Ray."""

import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.extras import require

Label = TypeVar("Label")
Task = tuple[Label, Callable[..., Any], tuple[Any, ...]]
_DIED = (
    "a worker process died, perhaps for lack of memory. Run the same command again to resume; "
    "a lower --workers needs less memory."
)


class Executor(ABC):
    workers: int
    shares_files = False  # whether workers can write and read the driver's folders

    @abstractmethod
    def _submit(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any: ...

    @abstractmethod
    def _result(self, handle: Any) -> Any: ...

    @abstractmethod
    def close(self) -> None: ...

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        ((_, result),) = self.run([(0, function, arguments)])
        return result

    def on_each_node(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """What a function gives on each machine that may not be this one."""
        return []

    def run(self, tasks: Iterable[Task[Label]]) -> Iterator[tuple[Label, Any]]:
        """Each task's label and result, in order. Tasks are drawn only as workers need them."""
        pending: deque[tuple[Label, Any]] = deque()
        for label, function, arguments in tasks:
            pending.append((label, self._submit(function, arguments)))
            if len(pending) > 2 * self.workers:
                oldest, handle = pending.popleft()
                yield oldest, self._result(handle)
        for label, handle in pending:
            yield label, self._result(handle)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class LocalExecutor(Executor):
    """loky starts workers without importing the main script, so that needs no guard."""

    shares_files = True

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._pool: Any = None

    def run(self, tasks: Iterable[Task[Label]]) -> Iterator[tuple[Label, Any]]:
        import loky

        tasks = iter(tasks)
        first = list(islice(tasks, min(2, self.workers)))
        if len(first) < 2 and self._pool is None:  # not worth starting a process
            for label, function, arguments in chain(first, tasks):
                yield label, function(*arguments)
            return
        self._pool = self._pool or loky.ProcessPoolExecutor(
            self.workers,
            initializer=_start_worker,
            initargs=(os.getpid(),),
            env={
                "OPENBLAS_NUM_THREADS": "1",
                "TOKENIZERS_PARALLELISM": "false",
                "RAYON_NUM_THREADS": "1",
            },
        )
        try:
            yield from super().run(chain(first, tasks))
        except loky.BrokenProcessPool as error:
            raise KoreanTokError(_DIED) from error

    def _submit(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        return self._pool.submit(function, *arguments)

    def _result(self, handle: Any) -> Any:
        return handle.result()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)


class RayExecutor(Executor):
    """Rows travel through Ray, and texts can, so the nodes need no shared file system."""

    def __init__(self, workers: int, address: str | None) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        if address is None:  # binds the local cluster to loopback; read when ray is imported
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        self._ray = ray = require("ray", "ray")
        self._ours = not ray.is_initialized()
        if self._ours:
            local = {"num_cpus": workers, "include_dashboard": False, "num_gpus": 0}
            local |= {"object_store_memory": (workers + 1) * 100_000_000}
            try:
                ray.init(
                    address or "local",
                    logging_level="ERROR",
                    log_to_driver=False,
                    **({} if address else local),
                )
            except RuntimeError as error:  # as when its Ray or its Python is another version
                raise InputError(
                    f"the Ray cluster at {address} cannot be used: {' '.join(str(error).split())} "
                    "Use the same versions of Ray and Python here as there."
                ) from error
            except (ConnectionError, ValueError) as error:
                raise InputError(
                    f"no Ray cluster answers at {address}. Check --ray-address."
                ) from error
        self._remote = ray.remote(max_retries=5)(lambda function, *given: function(*given))
        self.workers = max(1, int(ray.cluster_resources().get("CPU", workers)))

    def on_each_node(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

        nodes = [n["NodeID"] for n in self._ray.nodes() if n["Alive"] and n["Resources"].get("CPU")]
        placed = (self._remote.options(scheduling_strategy=OnNode(n, soft=True)) for n in nodes)
        return list(map(self._result, [one.remote(function, *arguments) for one in placed]))

    def _submit(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        return self._remote.remote(function, *arguments)

    def _result(self, handle: Any) -> Any:
        try:
            return self._ray.get(handle)
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from error
        except self._ray.exceptions.RayError as error:
            raise KoreanTokError(_DIED) from error

    def close(self) -> None:
        if self._ours:
            self._ray.shutdown()


@contextmanager
def executor(kind: str, workers: int, ray_address: str | None) -> Iterator[Executor]:
    on_ray = kind == "ray" or ray_address
    chosen = RayExecutor(workers, ray_address) if on_ray else LocalExecutor(workers)
    try:
        yield chosen
    finally:
        chosen.close()
