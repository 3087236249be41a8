"""Runs a function over units of a corpus, and keeps each result so that a run can resume."""

import hashlib
import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from korean_tok.corpus.columns import Column
from korean_tok.corpus.reading import Reading, ReadOptions
from korean_tok.jobs.executors import Executor, Task
from korean_tok.jobs.shard_store import ShardStore
from korean_tok.jobs.work_units import Span, Unit
from korean_tok.support import progress
from korean_tok.support.errors import InputError
from korean_tok.support.version import __version__

Totals = dict[str, int]
# From a unit's columns, and its own arguments, to the parts of a shard and some totals.
Work = Callable[..., tuple[list[bytes], Totals]]


class _Waiting(NamedTuple):
    key: str
    size: int
    file: str | None  # where the unit is one of a file's spans


def _worked(
    unit: Unit, options: ReadOptions, work: Work, given: Sequence[Any]
) -> list[bytes] | str:
    """A shard whose last part is the account, or the message of bad input."""
    reading = Reading(options, held=[])
    found: Iterator[Column] = (column for column in unit.columns(reading) if len(column))
    try:
        parts, totals = work(found, *given)
    except InputError as error:
        return str(error)
    account = reading.account() | {"totals": totals, "lines": getattr(unit, "lines", 0)}
    return [*parts, json.dumps(account).encode()]


def _kept(store: ShardStore, key: str, made: Any) -> Any:
    if not isinstance(made, list):
        return made
    store.put(key, made)
    return None


def _storing(store: ShardStore, key: str, work: Callable[..., Any], given: Sequence[Any]) -> Any:
    return _kept(store, key, work(*given))


def stored(
    executor: Executor, store: ShardStore, tasks: Iterable[Task[str]]
) -> Iterator[tuple[str, Any]]:
    """Run tasks, and keep each shard under its task's label. Any other result is passed on.

    A worker that can reach the store writes to it, which spares the driver the bytes.
    """
    if executor.shares_files:
        tasks = ((key, _storing, (store, key, work, given)) for key, work, given in tasks)
    for key, made in executor.run(tasks):
        yield key, _kept(store, key, made)


class Runner:
    def __init__(self, executor: Executor, store: ShardStore, reading: Reading) -> None:
        self._executor, self._store, self._reading = executor, store, reading
        self._lines_before: dict[str | None, int] = {}
        self._reused = self._total = 0

    def _renumbered(self, message: str, file: str | None) -> str:
        """A span numbers its lines from 1, as it cannot know how many come before it."""
        if not (match := file and re.match(rf"{re.escape(file)}, line (\d+)", message)):
            return message
        line = int(match[1]) + self._lines_before.get(file, 0)
        return f"{file}, line {line}{message[match.end() :]}"

    def _settled(self, unit: _Waiting, advance: progress.Advance) -> tuple[str, Totals]:
        account = json.loads(self._store.part(unit.key, -1))
        account["first_bad"] = self._renumbered(account["first_bad"] or "", unit.file) or None
        self._reading.absorb(account)
        self._lines_before[unit.file] = self._lines_before.get(unit.file, 0) + account["lines"]
        advance(unit.size)
        return unit.key, account["totals"]

    def run(
        self,
        work: Work,
        units: Iterable[tuple[Unit, str, Sequence[Any]]],
        advance: progress.Advance,
    ) -> Iterator[tuple[str, Totals]]:
        """The key of each unit's shard, and its totals, in order.

        Each unit comes with a text that names all else that its result rests on, and with the
        arguments for `work`.
        """
        options, waiting = self._reading.options, deque[_Waiting]()
        started, made = deque[_Waiting](), set[str]()

        def tasks() -> Iterator[Task[str]]:
            for unit, salt, given in units:
                named = f"{__version__} {work.__name__} {options} {salt} {unit.identity()}"
                key = hashlib.sha256(named.encode(errors="replace")).hexdigest()[:32]
                file = unit.source.name if isinstance(unit, Span) else None
                waiting.append(_Waiting(key, unit.size, file))
                self._total += 1
                if self._store.has(key):
                    self._reused += key not in made
                else:
                    started.append(waiting[-1])
                    made.add(key)
                    yield key, _worked, (unit, options, work, given)

        for _, fault in stored(self._executor, self._store, tasks()):
            unit = started.popleft()
            while waiting[0] is not unit:
                yield self._settled(waiting.popleft(), advance)
            if fault:
                raise InputError(self._renumbered(fault, unit.file))
            yield self._settled(waiting.popleft(), advance)
        while waiting:
            yield self._settled(waiting.popleft(), advance)
        if self._reused:
            progress.log.info("Resumed: %d of %d shards were done.", self._reused, self._total)
