"""Holds a `lanecast` program's commands and flags to `program_flags.json`.

Usage: program_flags.py PROGRAM [--record]. `--record` prints that file from the program's help.
Run it only on a release.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

# The help lists only named values. These are the forms and ends of range of the others.
ACCEPTED = {
    "info": "--threads=0 --threads=1024",
    "render": "--size=1x1 --size=16384X16384 --samples=1 --samples=1024 --out=a.PNG "
    "--eye=-1,2.5,3e6 --target=-1,2.5,3e6 --up=0,0,-1 --fov=0.01 --fov=179.9",
    "scan": "--channels=1 --channels=1024 --columns=1 --columns=65536 --elevations=-90,90 "
    "--elevations=90,-90 --range=inf --min-range=0.5 --out=a.PLY",
    "pairs": "--limit=0 --limit=18446744073709551615",
    "cull": "--aspect=1.78 --near=0 --far=inf",
    "bench": "--rounds=1 --rounds=1000",
}
FLAG = re.compile(r"^ +(?:(-\w), )?(--[\w-]+)( <[^>]+>)?|^  [\[<](\w+)[\]>](\.\.\.)?", re.MULTILINE)


def short_help(program: str, *command: str) -> str:
    return subprocess.check_output([program, *command, "-h"], text=True)


def note(label: str, text: str) -> str | None:
    found = re.search(rf"\[{label}: ([^\]]*)\]", " ".join(text.split()))
    return found[1] if found else None


def flags(text: str) -> Iterator[tuple[str, Entry]]:
    found = list(FLAG.finditer(text))
    for match, end in zip(found, [*(m.start() for m in found[1:]), len(text)], strict=True):
        short, long, value, positional, repeats = match.groups()
        description = text[match.end() : end]
        values = note("possible values", description)
        entry = {
            "short": short,
            "takes": "many values" if repeats else "a value" if value or positional else "no value",
            "default": note("default", description),
            "values": values.split(", ") if values else [],
        }
        yield long or positional, entry


def required(text: str) -> list[list[str]]:
    """From the usage line. A call must give one argument of each list."""
    usage = next(line for line in text.splitlines() if line.startswith("Usage:"))
    usage = re.sub(r"(--[\w-]+) <[^>]+>", r"\1", re.sub(r"\[[^\]]*\]", "", usage))
    return [group.strip("<>").split("|") for group in re.findall(r"<[^>]+>|--[\w-]+", usage)]


def describe(program: str) -> dict[str, Entry]:
    listing = short_help(program).split("Commands:\n")[1].split("\n\n")[0]
    commands = [name for name in re.findall(r"^  (\S+)", listing, re.MULTILINE) if name != "help"]
    names: dict[str, Entry] = {}
    for command in [[], *([name] for name in commands)]:
        path, text = " ".join(["lanecast", *command]), short_help(program, *command)
        names[path] = {"required": required(text)}
        names.update((f"{path} {flag}", entry) for flag, entry in flags(text))
    return names


def breaks(old: Entry, new: Entry | None) -> Iterator[str]:
    if new is None:
        yield "was removed"
    elif "required" in old:
        for group in new["required"]:
            if not any(set(before) <= set(group) for before in old["required"]):
                yield f"now requires {' or '.join(group)}"
    else:
        for key in ["short", "takes", "default"]:
            if old[key] is not None and old[key] != new[key]:
                yield f"changed `{key}` from {old[key]} to {new[key]}"
        yield from (f"lost the value {v}" for v in old["values"] if v not in new["values"])


def refusals(program: str) -> Iterator[str]:
    for command, arguments in ACCEPTED.items():
        for argument in arguments.split():
            # The parser checks a value before it reaches `-h`, and then nothing runs.
            if subprocess.run([program, command, argument, "-h"], capture_output=True).returncode:
                yield f"`lanecast {command} {argument}` is refused"


def main() -> int:
    program, *options = sys.argv[1:]
    names = describe(program)
    if options == ["--record"]:
        lines = [f"{json.dumps(name)}: {json.dumps(names[name])}" for name in sorted(names)]
        print("{\n" + ",\n".join(lines) + "\n}")
        return 0
    released = json.loads(Path(__file__).with_suffix(".json").read_text())
    errors = [f"`{n}` {b}" for n, old in released.items() for b in breaks(old, names.get(n))]
    errors += refusals(program)
    for error in errors:
        print(f"error: the released {error}", file=sys.stderr)
    return int(bool(errors))


if __name__ == "__main__":
    sys.exit(main())
