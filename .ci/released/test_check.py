"""The check fails on a broken example in each language, and on an upgrade that is not justified."""

from dataclasses import replace

import pytest
from check import Upgrade, first_fault

PAGE = "docs/c.md"
STEP = "Use the new name."
CHANGELOG = f"## Unreleased\n\n### Upgrading\n\n{STEP}\n\n### Added\n\nA new name.\n"
# Each example has `gone` in place of the name beside it.
EXAMPLES = {
    "rust": ("lanecast::Scene::gone();", "builder"),
    "python": ("import lanecast\nlanecast.gone()", "Scene"),
    "c": ("#include <lanecast.h>\nint main(void) { return !lanecast_gone(); }", "abi_version"),
    "sh": ("lanecast gone part.stl", "info"),
}


def page(language: str, code: str) -> dict[str, str]:
    return {PAGE: f"Some prose.\n\n```{language}\n{code}\n```\n"}


@pytest.mark.parametrize("language", EXAMPLES)
def test_a_broken_example_fails_until_its_step_is_applied(language: str) -> None:
    code, name = EXAMPLES[language]
    pages = page(language, code)
    assert f"a {language} example" in str(first_fault(pages, [], CHANGELOG))
    assert first_fault(pages, [Upgrade(PAGE, STEP, "gone", name)], CHANGELOG) is None


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"changelog": "Not in the changelog."}, "no Upgrading section"),
        ({"changelog": "A new name."}, "no Upgrading section"),
        ({"changelog": ""}, "no Upgrading section"),
        ({"old": "prose"}, "no example"),
        ({"page": "docs/other.md"}, "no example"),
        ({"new": "(1"}, "a c example"),
        ({}, "runs without"),
    ],
)
def test_an_upgrade_that_is_not_justified_fails(change: dict[str, str], fault: str) -> None:
    upgrade = replace(Upgrade(PAGE, STEP, old="0", new="1 - 1"), **change)
    pages = page("c", "int main(void) { return 0; }")
    assert fault in str(first_fault(pages, [upgrade], CHANGELOG))
