"""Running a module's text, and finding the line to blame."""

import os
import re
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from types import CodeType, ModuleType

# Not the file's own name, which could be that of a package that it imports.
NAME = "__racklens_module__"

own_files: set[str] = set()


class FreshLoader(SourceFileLoader):
    """Cached bytecode is checked by whole seconds and size, so it can hide an edit."""

    def get_code(self, fullname: str) -> CodeType:
        own_files.add(self.path)
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def admit_neighbours(folder: str) -> None:
    """They come last, so that an analysis called `json.py` does not hide the real one."""

    def finder_for(path: str) -> FileFinder:
        is_ours = path == folder or f"{path}/__init__.py" in own_files
        if not is_ours:
            raise ImportError(path)
        return FileFinder(path, (FreshLoader, [".py"]))

    sys.path_hooks.insert(0, finder_for)
    sys.path_importer_cache.pop(folder, None)
    sys.path.append(folder)


class Module:
    def __init__(self, file: str, text: str) -> None:
        self.text = text
        self.file = file
        own_files.add(file)
        if os.path.isfile(file):
            admit_neighbours(os.path.dirname(os.path.abspath(file)))
        module = sys.modules[NAME] = ModuleType(NAME)
        module.__file__ = file
        self.names = vars(module)
        exec(compile(text.encode(), file, "exec", dont_inherit=True), self.names)

    def line_of(self, name: str) -> int:
        """Where it defines that name, or 0."""
        found = re.search(rf"^(def )?{re.escape(name)}\b", self.text, re.MULTILINE)
        return self.text.count("\n", 0, found.start()) + 1 if found else 0


def place_of(error: BaseException) -> tuple[str, int] | None:
    """The innermost line of the site's own code that led to it."""
    if isinstance(error, SyntaxError) and error.filename in own_files:
        return error.filename, error.lineno or 0
    place, step = None, error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename in own_files:
            place = step.tb_frame.f_code.co_filename, step.tb_lineno
        step = step.tb_next
    return place
