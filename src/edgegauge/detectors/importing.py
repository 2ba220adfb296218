"""Users' functions, named as `module:function`, and the rule for those that a detector file may call.

Importing a module runs it. So whether a function is marked `tunable` is read from its module's source first,
and a file from elsewhere cannot even import a module that holds no such function.
"""

import ast
import inspect
import pkgutil
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from typing import Any

from edgegauge.core.errors import InputError
from edgegauge.detectors.detector import Detector


def is_function_name(text: str) -> bool:
    """Whether the text has the form `module:function`."""
    module, _, function = text.partition(":")
    return all(part.isidentifier() for part in f"{module}.{function}".split("."))


def of_function(function: Callable[..., Any]) -> Detector:
    """A function as a detector, which knows where it can be imported from."""
    name = getattr(function, "__name__", type(function).__name__)
    return Detector(name, function, source=place_of(function))


def place_of(function: Callable[..., Any]) -> str:
    """Where a function was defined, as `module:function`."""
    return f"{getattr(function, '__module__', '')}:{getattr(function, '__qualname__', '<an object>')}"


def imported(name: str) -> Detector:
    """The detector that `module:function` names."""
    try:
        function = pkgutil.resolve_name(name)
    except Exception as error:
        raise InputError(f"detector {name}: cannot be imported: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"detector {name}: is not a function")
    return Detector(name, function)


def is_marked(name: str) -> bool:
    """Whether `module:function` is marked `tunable`. Nothing is imported or run to find out."""
    module, _, path = name.partition(":")
    if module in sys.modules:
        return inspect.getattr_static(already_imported(name), "tuning_ranges", None) is not None
    try:
        spec = _find_without_importing(module)
        source = spec.loader.get_source(module) if spec and spec.loader else None  # type: ignore[attr-defined]
        return _defines_marked(ast.parse(source or "").body, path.split("."))
    except (ImportError, SyntaxError, AttributeError, KeyError, ValueError):
        return False


def already_imported(name: str) -> Any:
    """What `module:function` names among the modules that are loaded, or None."""
    module, _, path = name.partition(":")
    found = sys.modules.get(module)
    for part in path.split("."):
        found = inspect.getattr_static(found, part, None)
    return found.__func__ if isinstance(found, staticmethod | classmethod) else found


def _find_without_importing(module: str) -> ModuleSpec | None:
    """As `importlib.util.find_spec`, which would run the packages above the module."""
    spec, parts = None, module.split(".")
    for depth in range(1, len(parts) + 1):
        folders = list(spec.submodule_search_locations or ()) if spec else None
        specs = (finder.find_spec(".".join(parts[:depth]), folders) for finder in sys.meta_path)
        if (spec := next(filter(None, specs), None)) is None:
            return None
    return spec


def _defines_marked(statements: Sequence[ast.stmt], path: Sequence[str]) -> bool:
    """Whether the statements hold `@tunable(...) def name`, or `name = tunable(...)(...)`."""
    for statement in statements:
        match statement:
            case ast.ClassDef(name=name, body=body) if name == path[0] and _defines_marked(body, path[1:] or [""]):
                return True
            case ast.FunctionDef(name=name, decorator_list=marks) if [name] == path and any(map(_is_tunable, marks)):
                return True
            case ast.Assign([ast.Name(name)], ast.Call(mark)) if [name] == path and _is_tunable(mark):
                return True
    return False


def _is_tunable(expression: ast.expr) -> bool:
    match expression:
        case ast.Call(ast.Name("tunable") | ast.Attribute(attr="tunable")):
            return True
    return False
