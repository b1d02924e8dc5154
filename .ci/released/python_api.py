"""Holds the installed package's names and arguments to `python_api.json`.

`--record` prints that file for the installed package. Run it only on a release.
"""

import dataclasses
import importlib
import inspect
import json
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lanecast

# What a name is. A callable has "arguments", each with a name, a kind and a default or null.
Entry = dict[str, Any]

PROTOCOLS = {"__init__", "__len__", "__iter__", "__getitem__", "__call__", "__enter__", "__exit__"}
BY_POSITION = {"POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"}
BY_KEYWORD = {"KEYWORD_ONLY", "POSITIONAL_OR_KEYWORD"}


def callable_entry(kind: str, function: Any) -> Entry:
    parameters = inspect.signature(function).parameters.values()
    arguments = [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in parameters
    ]
    return {"kind": kind, "arguments": arguments}


def members(cls: type) -> Iterator[tuple[str, Entry]]:
    """Inherited members too, as the base classes are private."""
    for base in reversed(cls.__mro__):
        if not base.__module__.startswith("lanecast"):
            continue
        if "__init__" in vars(base) and not dataclasses.is_dataclass(base):
            for name in re.findall(
                r"self\.([a-z]\w*) = ", inspect.getsource(vars(base)["__init__"])
            ):
                yield name, {"kind": "attribute"}
        for name, value in {**inspect.get_annotations(base), **vars(base)}.items():
            if name.startswith("_") and name not in PROTOCOLS:
                continue
            if isinstance(value, classmethod | staticmethod):
                yield name, callable_entry("class method", getattr(cls, name))
            elif inspect.isfunction(value):
                yield name, callable_entry("method", value)
            else:
                yield name, {"kind": "attribute"}


def describe() -> dict[str, Entry]:
    found = pkgutil.walk_packages(lanecast.__path__, "lanecast.")
    names: dict[str, Entry] = {}
    for module_name in ["lanecast", *(m.name for m in found if "._" not in m.name)]:
        module = importlib.import_module(module_name)
        names[module_name] = {"kind": "module"}
        for name in module.__all__:
            path, value = f"{module_name}.{name}", getattr(module, name)
            if inspect.isclass(value):
                bases = [base.__name__ for base in value.__mro__ if base.__module__ == "builtins"]
                names[path] = {"kind": "class", "bases": bases}
                names.update((f"{path}.{member}", entry) for member, entry in members(value))
            elif callable(value):
                names[path] = callable_entry("function", value)
            elif inspect.ismodule(value):
                names[f"{path}, as imported by {module_name},"] = {"kind": "module"}
            else:
                names[path] = {"kind": "constant"}
                if name != "__version__":
                    names[path]["value"] = repr(value)
    return names


def argument_breaks(old: list[Any], new: list[Any]) -> Iterator[str]:
    places = {name: place for place, (name, _, _) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if kind.startswith("VAR_"):
            if all(kind != new_kind for _, new_kind, _ in new):
                yield f"no longer takes {'*' if kind == 'VAR_POSITIONAL' else '**'}{name}"
            continue
        if name not in places:
            yield f"lost the argument {name}"
            continue
        _, new_kind, new_default = new[places[name]]
        if kind in BY_POSITION and (new_kind not in BY_POSITION or places[name] != place):
            yield f"no longer takes {name} at position {place}"
        if kind in BY_KEYWORD and new_kind not in BY_KEYWORD:
            yield f"no longer takes {name} by keyword"
        if default is not None and new_default != default:
            yield f"changed the default of {name} from {default} to {new_default or 'nothing'}"
    known = {name for name, _, _ in old}
    for name, kind, default in new:
        if name not in known and default is None and not kind.startswith("VAR_"):
            yield f"requires the new argument {name}"


def breaks(old: Entry, new: Entry | None) -> Iterator[str]:
    if new is None:
        yield "was removed"
    elif old["kind"] != new["kind"]:
        yield f"changed from {old['kind']} to {new['kind']}"
    else:
        if old.get("value") != new.get("value"):
            yield f"changed from {old['value']} to {new['value']}"
        yield from (f"is no longer a {b}" for b in old.get("bases", []) if b not in new["bases"])
        yield from argument_breaks(old.get("arguments", []), new.get("arguments", []))


def main() -> int:
    names = describe()
    if sys.argv[1:] == ["--record"]:
        lines = [f"{json.dumps(name)}: {json.dumps(names[name])}" for name in sorted(names)]
        print("{\n" + ",\n".join(lines) + "\n}")
        return 0
    released = json.loads(Path(__file__).with_suffix(".json").read_text())
    errors = [f"{name} {b}" for name, old in released.items() for b in breaks(old, names.get(name))]
    for error in errors:
        print(f"error: the released {error}", file=sys.stderr)
    return int(bool(errors))


if __name__ == "__main__":
    sys.exit(main())
