"""A case is a function that measures something, and yields rows of one table."""
import importlib
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import subjects
from harness.bench import Bench
from harness.tables import Row, Table

Function = Callable[[Bench], Iterable[Row]]


@dataclass(frozen=True)
class Case:
    function: Function
    table: Table
    packages: Sequence[str]
    slow: bool

    @property
    def name(self) -> str:
        subject = self.function.__module__.removeprefix("subjects.")
        return ".".join(dict.fromkeys([subject, self.table.name, self.function.__name__]))

    def answers_to(self, name: str) -> bool:
        return set(name.split(".")) <= set(self.name.split("."))

    def is_chosen_by(self, names: Sequence[str]) -> bool:
        if self.slow:
            return any(self.answers_to(name) and self.function.__name__ in name.split(".")
                       for name in names)
        return not names or any(map(self.answers_to, names))


def case(table: Table, packages: Sequence[str] = (),
         slow: bool = False) -> Callable[[Function], Case]:
    """Marks a function as a case that needs these Debian packages.

    A slow one runs only when it is asked for by its function's name.
    """
    return lambda function: Case(function, table, packages, slow)


def all_cases() -> list[Case]:
    modules = [importlib.import_module(f"subjects.{found.name}")
               for found in pkgutil.iter_modules(subjects.__path__)]
    return [value for module in modules for value in vars(module).values()
            if isinstance(value, Case)]
