"""Whatever went wrong, as a sentence for the artist."""
import traceback

from .exchange.cache import ExchangeError as Problem

__all__ = ["Problem", "describe"]


def describe(error: Exception) -> str:
    if isinstance(error, Problem):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'a file'}: {error.strerror}; check the cache folder"
    if isinstance(error, MemoryError):
        return "out of memory; use a lighter mesh or fewer frames"
    if isinstance(error, ReferenceError):
        return "something was deleted while Ensue was using it; try again"
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (f"a fault in the add-on ({type(error).__name__}: {error}, in {place.name}, line "
            f"{place.lineno}); please report it")
