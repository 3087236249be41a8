"""The options of every job that has workers."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from korean_tok.jobs.budget import Budget, parse_memory, plan_budget
from korean_tok.jobs.executors import Executor, LocalExecutor, RayExecutor
from korean_tok.support.files import PathLike
from korean_tok.support.options import option


def _parse_work_dir(path: PathLike) -> Path | None:
    """An empty path means that no shards are kept."""
    return Path(path) if path else None


@dataclass(frozen=True)
class WorkOptions:
    """How many workers a job has, where they run, and where it keeps their results."""

    HEADING = "Workers and memory"

    workers: int | None = option(
        None, "N", "How many processes to use; by default, one for each core.", least=1
    )
    max_memory: int | None = option(
        None,
        "SIZE",
        "The memory to plan for, in bytes or as in 2G. It limits the number of workers, and how "
        "many distinct words are learnt from. By default, three quarters of the machine's.",
        parse=parse_memory,
        flag_type=str,
    )
    executor: str = option(
        "local",
        None,
        "Where the workers run: on this machine, or on Ray, which needs the ray extra.",
        choices=("local", "ray"),
    )
    ray_address: str | None = option(
        None,
        "ADDRESS",
        "The address of a running Ray cluster to work on. Without one, Ray starts a local cluster.",
    )
    work_dir: Path | None = option(
        None,
        "DIR",
        "Where finished shards are kept until the run succeeds, so that the same command resumes "
        "it; by default, OUTPUT.partial.",
        parse=_parse_work_dir,
        flag_type=str,
        python_help="A folder where finished shards are kept until the call succeeds, so that "
        "the same call resumes it. By default, none are kept.",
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
