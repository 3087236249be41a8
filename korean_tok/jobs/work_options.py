"""The options of every job that has workers."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from korean_tok.jobs.budget import Budget, parse_memory, plan_budget
from korean_tok.jobs.executors import Executor, LocalExecutor, RayExecutor
from korean_tok.support.options import option


@dataclass(frozen=True)
class WorkOptions:
    HEADING = "Workers and memory"

    workers: int | None = option(None, "N", "Processes to use; by default, one a core.", least=1)
    max_memory: int | None = option(
        None,
        "SIZE",
        "As in 2G. It limits the workers, and how many words are learnt from.",
        parse=parse_memory,
        given_as=str,
    )
    executor: str = option("local", None, "Where the workers run.", choices=("local", "ray"))
    ray_address: str | None = option(
        None, "ADDRESS", "A running Ray cluster; by default, a local one."
    )
    work_dir: Path | None = option(
        None,
        "DIR",
        "Where finished shards are kept; by default, OUTPUT.partial.",
        parse=lambda path: Path(path) if path else None,
        given_as=str,
    )

    @property
    def budget(self) -> Budget:
        return plan_budget(self.max_memory, self.workers)

    @contextmanager
    def start_workers(self) -> Iterator[Executor]:
        """Give the executor that these options ask for. Its workers end with the block."""
        executor: Executor
        if self.executor == "ray" or self.ray_address:
            executor = RayExecutor(self.budget.workers, self.ray_address)
        else:
            executor = LocalExecutor(self.budget.workers)
        with closing(executor):
            yield executor
