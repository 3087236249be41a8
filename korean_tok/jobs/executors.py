"""Where tasks run: in this process, in a pool of processes, or on Ray."""

import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.extras import require

# Starting a pool takes seconds, as each worker imports the libraries and opens MeCab. One process
# analyses this much text in about that time.
MIN_POOL_BYTES = 1_000_000

_WORKER_DIED = (
    "a worker process died, perhaps for lack of memory. Run the same command again to resume; "
    "a lower --workers needs less memory."
)
# There is a worker for each core, so none should start threads of its own.
_ONE_THREAD = {
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "RAYON_NUM_THREADS": "1",
}


class Task(NamedTuple):
    """A call for a worker to make."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    text_bytes: float = 0  # about how much text it stands for, which says if workers are needed
    key: str = ""  # it comes back with the result


class Executor(ABC):
    workers: int
    shares_files = False  # whether the workers can read and write the driver's folders

    @abstractmethod
    def _submit(self, task: Task) -> Any:
        """Start a task, and return a handle for `_wait`."""

    @abstractmethod
    def _wait(self, handle: Any) -> Any:
        """Return a task's result, once it is there."""

    @abstractmethod
    def close(self) -> None: ...

    def run(self, tasks: Iterable[Task]) -> Iterator[tuple[str, Any]]:
        """Yield each task's key and result, in order.

        Tasks are drawn only as workers need them, so `tasks` may be reading a large corpus.
        """
        pending: deque[tuple[str, Any]] = deque()
        for task in tasks:
            pending.append((task.key, self._submit(task)))
            if len(pending) > 2 * self.workers:
                key, handle = pending.popleft()
                yield key, self._wait(handle)
        for key, handle in pending:
            yield key, self._wait(handle)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run one task, and return its result."""
        ((_, result),) = self.run([Task(function, arguments)])
        return result

    def call_on_each_node(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """Return a function's result on each machine of a cluster. A local pool has none."""
        return []


def _start_worker(parent_id: int) -> None:
    """Make a worker leave Ctrl-C to its parent, and end when the parent does."""
    import psutil

    def exit_with_parent() -> None:
        try:
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


class LocalExecutor(Executor):
    """Runs tasks in this process until there is enough work for a pool.

    The pool is loky's, whose workers do not import the main script. So a user's script needs no
    `if __name__ == "__main__"`.
    """

    shares_files = True

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._pool: Any = None

    def run(self, tasks: Iterable[Task]) -> Iterator[tuple[str, Any]]:
        remaining = iter(tasks)
        seen: list[Task] = []
        if self._pool is None and self.workers > 1:
            for task in remaining:
                seen.append(task)
                if len(seen) > 1 and sum(task.text_bytes for task in seen) >= MIN_POOL_BYTES:
                    self._start_pool()
                    break

        if self._pool is None:
            for task in chain(seen, remaining):
                yield task.key, task.function(*task.arguments)
            return

        import loky

        try:
            yield from super().run(chain(seen, remaining))
        except loky.BrokenProcessPool as error:
            raise KoreanTokError(_WORKER_DIED) from error

    def _start_pool(self) -> None:
        import loky

        self._pool = loky.ProcessPoolExecutor(
            self.workers, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
        )

    def _submit(self, task: Task) -> Any:
        return self._pool.submit(task.function, *task.arguments)

    def _wait(self, handle: Any) -> Any:
        return handle.result()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)


def _connect_to_ray(ray: Any, workers: int, address: str | None) -> None:
    """Join the cluster at `address`, or start one on this machine."""
    settings: dict[str, Any] = {"logging_level": "ERROR", "log_to_driver": False}
    if not address:
        settings |= {
            "num_cpus": workers,
            "num_gpus": 0,
            "include_dashboard": False,
            "object_store_memory": (workers + 1) * 100_000_000,
        }
    try:
        ray.init(address or "local", **settings)
    except RuntimeError as error:  # as when its Ray or its Python is another version
        raise InputError(
            f"the Ray cluster at {address} cannot be used: {' '.join(str(error).split())} "
            "Use the same versions of Ray and Python here as there."
        ) from error
    except (ConnectionError, ValueError) as error:
        raise InputError(f"no Ray cluster answers at {address}. Check --ray-address.") from error


class RayExecutor(Executor):
    """Runs tasks on Ray. Results travel through Ray, so the nodes need no shared file system.

    Any --dictionary must still be at the same path on every node. The tasks of a node that is lost
    run again on another.
    """

    def __init__(self, workers: int, address: str | None) -> None:
        # Ray reads these when it is imported.
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        if address is None:
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # binds to loopback
        self._ray = require("ray", "ray")

        self._owns_connection = not self._ray.is_initialized()
        if self._owns_connection:
            _connect_to_ray(self._ray, workers, address)
        self._remote_call = self._ray.remote(max_retries=5)(
            lambda function, *arguments: function(*arguments)
        )
        self.workers = max(1, int(self._ray.cluster_resources().get("CPU", workers)))

    def call_on_each_node(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        handles = []
        for node in self._ray.nodes():
            if node["Alive"] and node["Resources"].get("CPU"):
                on_node = NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
                call = self._remote_call.options(scheduling_strategy=on_node)
                handles.append(call.remote(function, *arguments))
        return [self._wait(handle) for handle in handles]

    def _submit(self, task: Task) -> Any:
        return self._remote_call.remote(task.function, *task.arguments)

    def _wait(self, handle: Any) -> Any:
        try:
            return self._ray.get(handle)
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from error
        except self._ray.exceptions.RayError as error:
            raise KoreanTokError(_WORKER_DIED) from error

    def close(self) -> None:
        if self._owns_connection:
            self._ray.shutdown()
