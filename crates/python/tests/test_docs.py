"""The Python examples of each page run in order, and print what their comments say.

LANECAST_MANUAL is a folder to take the pages from, in place of the checkout.
"""

import ast
import os
import re
import shutil
from pathlib import Path

import pytest
import trimesh

ROOT = Path(os.environ.get("LANECAST_MANUAL", Path(__file__).parents[3]))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    box, names = trimesh.creation.box(), {}
    box.export("part.glb")
    box.export("plant.obj")
    shutil.copy(Path(__file__).parents[1] / "examples/arm.urdf", tmp_path)
    trimesh.PointCloud(2 * box.vertices).export("scan.ply")
    for example in examples(page):
        for statement in ast.parse(example).body:
            exec(ast.unparse(statement), names)
            printed, line = capsys.readouterr().out, example.splitlines()[statement.end_lineno - 1]
            # A comment on a print is its output, up to any colon.
            if said := re.match(r"print\(.*\)  # ([^:]*)", line):
                assert printed.strip() == said[1], line


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.skipif("LANECAST_MANUAL" in os.environ, reason="only the pages were copied")
def test_each_link_leads_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "benches/README.md"]:
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"
