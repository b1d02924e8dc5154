"""Holds the API of `lanecast` and `lanecast-io` to the release, with cargo-semver-checks."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

RELEASE = "9839f87"
TOOL_VERSION = "0.51.0"
ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target/released"
# The last is internal, but defines some of what `lanecast` exports.
CRATES = ["lanecast", "lanecast_io", "lanecast_core"]

Rustdoc = dict[str, Any]


def install_tool() -> Path:
    """It is built unoptimised, as building it takes far longer than running it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / f"lanecast/cargo-semver-checks-{TOOL_VERSION}"
    tool = folder / "bin/cargo-semver-checks"
    if not tool.exists():
        command = ["cargo", "install", "--quiet", "--locked", "--debug", "--root", str(folder)]
        command += ["--config", 'profile.dev.package."*".opt-level=0']
        command += ["--config", "profile.dev.debug=false", "--config", "build.incremental=false"]
        subprocess.run([*command, f"cargo-semver-checks@{TOOL_VERSION}"], check=True)
    return tool


def released_source() -> Path:
    source = WORK / "source"
    shutil.rmtree(source, ignore_errors=True)
    source.mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    return source


def document(source: Path, target: Path) -> dict[str, Rustdoc]:
    """Each crate's rustdoc JSON. Only default features are on, as no other is API."""
    flags = "-Zunstable-options --output-format=json --cap-lints=allow"
    flags += " --document-private-items --document-hidden-items"
    command = ["cargo", "doc", "--quiet", "--locked", "--no-deps", "--target-dir", str(target)]
    command += [f"--package={crate.replace('_', '-')}" for crate in CRATES]
    environment = {**os.environ, "RUSTC_BOOTSTRAP": "1", "RUSTDOCFLAGS": flags}
    subprocess.run(command, cwd=source, env=environment, check=True)
    return {crate: json.loads((target / f"doc/{crate}.json").read_text()) for crate in CRATES}


def root_module(crate: Rustdoc) -> dict[str, Any]:
    module: dict[str, Any] = crate["index"][str(crate["root"])]["inner"]["module"]
    return module


def exported_name(item: dict[str, Any]) -> str | None:
    name: str | None = item["inner"].get("use", item)["name"]
    return name if item["visibility"] == "public" else None


def core_exports(lanecast: Rustdoc) -> set[str]:
    """The items of `lanecast-core` that `lanecast` exports under their own names."""
    names = set()
    for number in root_module(lanecast)["items"]:
        item = lanecast["index"][str(number)]
        if "use" in item["inner"] and (name := exported_name(item)):
            target = lanecast["paths"].get(str(item["inner"]["use"]["id"]))
            if target and (target["path"][0], target["path"][-1]) == ("lanecast_core", name):
                names.add(name)
    return names


def keep_only(crate: Rustdoc, names: set[str]) -> None:
    """Takes the other names out of the crate's root, so that the tool sees them as private."""
    module = root_module(crate)
    module["items"] = [n for n in module["items"] if exported_name(crate["index"][str(n)]) in names]


def is_compatible(tool: Path, crate: str, old: Rustdoc, new: Rustdoc) -> bool:
    print(f"Comparing {crate} with {RELEASE}", file=sys.stderr)
    # A minor release may add and may not break, whatever the version numbers say.
    command = [str(tool), "semver-checks", "--release-type=minor"]
    for side, rustdoc in [("baseline", old), ("current", new)]:
        path = WORK / f"{crate}-{side}.json"
        path.write_text(json.dumps(rustdoc))
        command.append(f"--{side}-rustdoc={path}")
    return subprocess.run(command).returncode == 0


def main() -> int:
    tool = install_tool()
    # In one target folder, cargo would take one version's crates for the other's.
    old, new = document(released_source(), WORK / "old"), document(ROOT, WORK / "new")

    # The tool does not follow a re-export into another crate, so check both of its ends.
    exports = core_exports(old["lanecast"])
    missing = sorted(exports - core_exports(new["lanecast"]))
    for name in missing:
        print(f"error: lanecast no longer exports lanecast_core::{name}", file=sys.stderr)
    keep_only(old["lanecast_core"], exports)

    passed = [is_compatible(tool, crate, old[crate], new[crate]) for crate in CRATES]
    return int(bool(missing) or not all(passed))


if __name__ == "__main__":
    sys.exit(main())
