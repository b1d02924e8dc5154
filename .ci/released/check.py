"""Runs the examples in the last release's docs on today's code, with the changelog's upgrade steps.

It uses what scripts/test and .ci/c built, and the Python environment of the first.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tomllib

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

# What runs each language's examples. Each reads the pages under $LANECAST_MANUAL.
RUNNERS = {
    # Selecting the workspace reuses the engine that scripts/test built.
    "rust": ["cargo", "test", "--locked", "--workspace", "--test", "pages"],
    "python": [sys.executable, "-m", "pytest", "-q", "crates/python/tests/test_docs.py"],
    "c": [".ci/c-example"],
    "sh": [sys.executable, "-m", "pytest", "-q", "tests/manual/test_commands.py"],
}

# The text of each page, by its path.
Pages = dict[str, str]


@dataclass(frozen=True)
class Upgrade:
    """A step of the changelog, as an edit of one page's examples."""

    page: str
    changelog: str
    old: str
    new: str


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, encoding="utf-8")


def released_pages(release: str) -> Pages:
    # The Python package's README is a link to docs/python.md.
    paths = git("ls-tree", "--name-only", release, "README.md", "docs/").splitlines()
    return {path: git("show", f"{release}:{path}") for path in paths if path.endswith(".md")}


def examples(text: str, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def languages_edited(upgrade: Upgrade, pages: Pages) -> list[str]:
    text = pages.get(upgrade.page, "")
    return [name for name in RUNNERS if any(upgrade.old in code for code in examples(text, name))]


def is_in_changelog(upgrade: Upgrade, changelog: str) -> bool:
    sections = re.findall(r"^### Upgrading\n(.*?)(?=^##|\Z)", changelog, re.DOTALL | re.MULTILINE)
    return bool(upgrade.changelog.strip()) and any(upgrade.changelog in text for text in sections)


def upgraded(pages: Pages, upgrades: list[Upgrade]) -> Pages:
    edited = dict(pages)
    for upgrade in upgrades:
        edited[upgrade.page] = edited[upgrade.page].replace(upgrade.old, upgrade.new)
    return edited


def runs(pages: Pages, language: str, *, quiet: bool = False) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "docs").mkdir()
        Path(folder, "README.md").touch()
        for path, text in pages.items():
            Path(folder, path).write_text(text, "utf-8")
        environment = {**os.environ, "LANECAST_MANUAL": folder}
        run = subprocess.run(RUNNERS[language], cwd=ROOT, env=environment, capture_output=quiet)
    return run.returncode == 0


def is_needed(upgrade: Upgrade, upgrades: list[Upgrade], pages: Pages) -> bool:
    """Whether its page fails with every step but this one."""
    others = [other for other in upgrades if other is not upgrade]
    page = {upgrade.page: upgraded(pages, others)[upgrade.page]}
    return not all(runs(page, name, quiet=True) for name in languages_edited(upgrade, pages))


def first_fault(pages: Pages, upgrades: list[Upgrade], changelog: str) -> str | None:
    for upgrade in upgrades:
        if not is_in_changelog(upgrade, changelog):
            return f"no Upgrading section of CHANGELOG.md says {upgrade.changelog!r}"
        if not upgrade.old or not languages_edited(upgrade, pages):
            return f"no example in the release's {upgrade.page} has {upgrade.old!r}"
    for language in RUNNERS:
        is_used = any(examples(text, language) for text in pages.values())
        if is_used and not runs(upgraded(pages, upgrades), language):
            return (
                f"a {language} example of the last release fails. Mend the code, or give the"
                " upgrade step in CHANGELOG.md and apply it in .ci/released/upgrades.toml"
            )
    for upgrade in upgrades:
        if not is_needed(upgrade, upgrades, pages):
            return f"{upgrade.page} runs without the upgrade of {upgrade.old!r}; delete that entry"
    return None


def main() -> None:
    settings = tomllib.loads((HERE / "upgrades.toml").read_text("utf-8"))
    upgrades = [Upgrade(**entry) for entry in settings.get("upgrade", [])]
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    if fault := first_fault(released_pages(settings["release"]), upgrades, changelog):
        sys.exit(f"error: {fault}")
    print("The last release's examples run")


if __name__ == "__main__":
    main()
