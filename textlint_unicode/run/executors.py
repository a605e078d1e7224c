"""Runs tasks in this process or on all cores. Results come back in the order of the tasks."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from .scratch import Scratch

if TYPE_CHECKING:
    from .pool import Pool

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Executor:
    def __init__(self, jobs: int, scratch: Scratch) -> None:
        self.jobs = jobs or cores()
        self._scratch = scratch
        self._pool: Pool | None = None

    def map(self, function: Callable[[Task], Iterator[Result]], tasks: Iterable[Task], large: bool) -> Iterator[Result]:
        """Processes take about 40 ms to start, so only `large` work gets them."""
        if self.jobs == 1 or not large:
            return (result for task in tasks for result in function(task))
        if self._pool is None:
            from .pool import Pool

            self._pool = Pool(self.jobs, self._scratch)
        return self._pool.map(function, tasks)

    def close(self) -> None:
        if self._pool:
            self._pool.close()
