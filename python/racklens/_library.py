"""libracklens through ctypes, which lets go of the GIL for each call."""

import ctypes
import itertools
import os
import weakref
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char, c_char_p, c_int, c_size_t, c_void_p
from typing import NoReturn

from ._errors import EngineError, Error, InputError, NoAnswerError, UsageError


class _Failure(ctypes.Structure):
    """rl_error."""

    _fields_ = (
        ("status", c_int),
        ("line", c_int),
        ("column", c_int),
        ("file", c_char * 1024),
        ("message", c_char * 512),
        ("hint", c_char * 512),
    )


_ERRORS: dict[int, type[Error]] = {1: UsageError, 2: InputError, 3: NoAnswerError, 4: EngineError}

_SIGNATURES = {
    "rl_version": (c_char_p, []),
    "rl_catalog_open": (c_int, [c_void_p, c_char_p, POINTER(_Failure)]),
    "rl_catalog_destroy": (None, [c_void_p]),
    "rl_ask_cancellable": (c_int, [c_void_p, c_void_p, c_void_p, c_void_p, POINTER(_Failure)]),
    "rl_answer_stream": (c_int, [c_void_p, c_void_p, POINTER(_Failure)]),
    "rl_answer_note": (c_char_p, [c_void_p, c_size_t]),
    "rl_answer_destroy": (None, [c_void_p]),
}

_FOLDER = os.path.dirname(os.path.abspath(__file__))
try:
    # Their symbols stay local, so Python's own duckdb and ours do not meet.
    _c = ctypes.CDLL(os.path.join(_FOLDER, "libracklens.so"), ctypes.RTLD_LOCAL)
    _capsules = ctypes.PyDLL(os.path.join(_FOLDER, "libcapsule.so"), ctypes.RTLD_LOCAL)
except OSError as cause:
    raise ImportError(f"cannot load racklens's library: {cause}") from cause
for _name, (_result, _parameters) in _SIGNATURES.items():
    getattr(_c, _name).restype = _result
    getattr(_c, _name).argtypes = _parameters
_capsules.rl_capsule_create.restype = ctypes.py_object
_capsules.rl_capsule_create.argtypes = [c_void_p]


class Handle:
    """Owns a catalog or an answer of the library's, and frees it with the last reference."""

    def __init__(self, destroy: Callable[[c_void_p], None]) -> None:
        self.pointer = c_void_p()
        # Not at exit, when another thread may still be using it.
        weakref.finalize(self, destroy, self.pointer).atexit = False

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a catalog or an answer cannot be pickled: pass the catalog's path, or a data frame"
        )


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _call(function: Callable[..., int], *arguments: object) -> None:
    failure = _Failure()
    if status := function(*arguments, byref(failure)):
        raise _ERRORS.get(status, Error)(
            _text(failure.message),
            hint=_text(failure.hint) or None,
            file=os.fsdecode(failure.file) or None,
            line=failure.line or None,
            column=failure.column or None,
        )


def version() -> str:
    return _text(_c.rl_version())


def open_catalog(path: bytes | None) -> Handle:
    catalog = Handle(_c.rl_catalog_destroy)
    _call(_c.rl_catalog_open, byref(catalog.pointer), path)
    return catalog


def ask(catalog: Handle, words: Sequence[bytes], cancel: c_int) -> Handle:
    answer = Handle(_c.rl_answer_destroy)
    array = (c_char_p * (len(words) + 1))(*words)
    _call(_c.rl_ask_cancellable, byref(answer.pointer), catalog.pointer, array, byref(cancel))
    return answer


def notes(answer: Handle) -> tuple[str, ...]:
    found = (_c.rl_answer_note(answer.pointer, index) for index in itertools.count())
    return tuple(map(_text, itertools.takewhile(lambda note: note is not None, found)))


def stream(answer: Handle) -> tuple[object, c_void_p]:
    """A capsule that owns a new stream of the rows, and the stream's address inside it."""
    address = c_void_p()
    capsule = _capsules.rl_capsule_create(byref(address))
    _call(_c.rl_answer_stream, address, answer.pointer)
    return capsule, address
