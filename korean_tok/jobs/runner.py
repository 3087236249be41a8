"""Runs a function over work units, and keeps each result as a shard so that a run can resume."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from korean_tok.corpus.formats.korean_by_field import KoreanByField
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.jobs.executors import Executor, Task
from korean_tok.jobs.shard_store import ShardStore, make_key
from korean_tok.jobs.work_units import ByteRange, WorkUnit
from korean_tok.support import progress
from korean_tok.support.errors import InputError
from korean_tok.support.version import __version__

Totals = dict[str, int]
# What a worker does. It takes a work unit's columns of text and any further arguments, and returns
# the parts of a shard and some totals.
Work = Callable[..., tuple[list[bytes], Totals]]
_REPORT_PART = -1  # the runner adds a last part to each shard, with the report of its reading


class Assignment(NamedTuple):
    """A work unit, with the further arguments for the work on it."""

    unit: WorkUnit
    arguments: tuple[Any, ...] = ()
    cache_key: str = ""  # it must change whenever the arguments would change the result


def _run_and_store(store: ShardStore, task: Task) -> InputError | None:
    return _store(store, task.key, task.function(*task.arguments))


def _store(store: ShardStore, key: str, result: list[bytes] | InputError) -> InputError | None:
    if isinstance(result, InputError):
        return result
    store.write(key, result)
    return None


def run_into_store(
    tasks: Iterable[Task], executor: Executor, store: ShardStore
) -> Iterator[tuple[str, InputError | None]]:
    """Run tasks that each return a shard's parts, and store each shard under its task's key.

    It yields the keys in order. A task may return an error instead, which comes with its key.
    """
    if executor.shares_files:  # then workers write their own shards, which spares the driver
        yield from executor.run(
            task._replace(function=_run_and_store, arguments=(store, task)) for task in tasks
        )
    else:
        for key, result in executor.run(tasks):
            yield key, _store(store, key, result)


def _work_on_unit(
    work: Work, assignment: Assignment, options: ReadOptions
) -> list[bytes] | InputError:
    """Do a work unit, in a worker. Bad input is returned, for the driver to raise in its turn."""
    unit = assignment.unit
    reading = Reading(options, deferred_warnings=[])
    columns = (column for column in unit.read(reading) if len(column))
    try:
        parts, totals = work(columns, *assignment.arguments)
    except InputError as error:
        return InputError(str(error))  # of the base class, which can always be pickled

    report = reading.to_dict()
    report["totals"] = totals
    if isinstance(unit, ByteRange):
        report["lines"] = unit.lines_read
        report["korean_by_field"] = {
            "read": unit.korean_by_field.read,
            "left": unit.korean_by_field.left,
        }
    return [*parts, json.dumps(report).encode()]


class _Pending(NamedTuple):
    """What the driver keeps of a work unit until its turn comes. It keeps no text."""

    key: str
    stored_bytes: int
    byte_range: ByteRange | None
    is_running: bool  # or else its shard is already in the store


class _Reporter:
    """Adds the workers' reports to the run's own, in the order of the texts.

    A worker that starts in the middle of a file cannot know its lines' numbers. Here the earlier
    ranges have been seen, so a range with a bad line is read again with the true numbers. That
    happens only for the first bad line of a run, and for one that stops it.
    """

    def __init__(self, store: ShardStore, reading: Reading, advance: progress.Advance) -> None:
        self._store = store
        self._reading = reading
        self._advance = advance
        # Of the file whose ranges are coming in.
        self._lines = 0
        self._korean_by_field = KoreanByField()

    def _read_again(self, byte_range: ByteRange, *, to_the_end: bool) -> str | None:
        """Return the range's first skipped record, or raise its error."""
        trial = Reading(self._reading.options, deferred_warnings=[])
        for _ in replace(byte_range, first_line=self._lines + 1).read(trial):
            if trial.first_bad and not to_the_end:
                break
        return trial.first_bad

    def raise_error(self, unit: _Pending, error: InputError) -> None:
        if unit.byte_range:
            self._read_again(unit.byte_range, to_the_end=True)
        raise error  # reading again did not fail, so there is no line number to correct

    def _add_range(self, byte_range: ByteRange, report: dict[str, Any]) -> None:
        if report["first_bad"] and not self._reading.first_bad:
            report["first_bad"] = self._read_again(byte_range, to_the_end=False)
        self._lines += report["lines"]
        self._korean_by_field.read.update(report["korean_by_field"]["read"])
        self._korean_by_field.left.update(report["korean_by_field"]["left"])
        if byte_range.is_last:
            with self._reading.override(**byte_range.file.overrides):
                self._korean_by_field.report(byte_range.file.name, self._reading)
            self._lines = 0
            self._korean_by_field = KoreanByField()

    def finish(self, unit: _Pending) -> tuple[str, Totals]:
        report = json.loads(self._store.read_part(unit.key, _REPORT_PART))
        if unit.byte_range:
            self._add_range(unit.byte_range, report)
        self._reading.add(report)
        self._advance(unit.stored_bytes)
        return unit.key, report["totals"]


def run_cached(
    work: Work,
    assignments: Iterable[Assignment],
    executor: Executor,
    store: ShardStore,
    reading: Reading,
    advance: progress.Advance,
) -> Iterator[tuple[str, Totals]]:
    """Yield the key of each work unit's shard, and its totals, in order.

    A work unit whose shard is already in the store is not done again.
    """
    options = reading.options
    pending: deque[_Pending] = deque()
    started_keys: set[str] = set()
    units = 0
    resumed_units = 0

    def make_tasks() -> Iterator[Task]:
        nonlocal units, resumed_units
        for assignment in assignments:
            unit = assignment.unit
            key = make_key(
                __version__, work.__name__, options, assignment.cache_key, unit.cache_key
            )
            is_stored = store.has(key)
            byte_range = unit if isinstance(unit, ByteRange) else None
            pending.append(_Pending(key, unit.stored_bytes, byte_range, is_running=not is_stored))

            units += 1
            if not is_stored:
                started_keys.add(key)
                yield Task(_work_on_unit, (work, assignment, options), unit.text_bytes, key)
            elif key not in started_keys:  # or it only repeats an earlier unit of this run
                resumed_units += 1

    reporter = _Reporter(store, reading, advance)
    for _, error in run_into_store(make_tasks(), executor, store):
        while not pending[0].is_running:
            yield reporter.finish(pending.popleft())
        if error:
            reporter.raise_error(pending[0], error)
        yield reporter.finish(pending.popleft())
    while pending:
        yield reporter.finish(pending.popleft())

    if resumed_units:
        progress.log.info("Resumed: %d of %d shards were done.", resumed_units, units)
