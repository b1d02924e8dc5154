"""The path planner, with its own arm and with one from a URDF."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("PIL")

PLANNER = Path(__file__).parents[1] / "examples/plan_path.py"
LINK = """<link name="{name}"><collision><origin xyz="0 0 {middle}"/>
<geometry><box size="0.04 0.04 {length}"/></geometry></collision></link>"""
JOINT = """<joint name="to {child}" type="revolute"><parent link="{parent}"/><child link="{child}"/>
<origin xyz="0 0 {height}"/><axis xyz="{axis}"/><limit lower="-2.5" upper="2.5"/></joint>"""


def assert_plans(folder, *arguments):
    command = [sys.executable, PLANNER, "--samples", "200", *arguments]
    printed = subprocess.check_output(command, cwd=folder, text=True)
    assert int(re.search(r"clears the obstacles by (\d+) mm", printed)[1]) >= 15
    assert (folder / "path.png").read_bytes().startswith(b"\x89PNG")


def test_it_plans_for_its_own_arm(tmp_path):
    assert_plans(tmp_path)


def test_it_plans_for_a_urdf(tmp_path):
    lengths, axes = [0.2, 0.1, 0.4, 0.4], ["0 0 1", "0 1 0", "0 1 0"]
    parts = [LINK.format(name=i, middle=x / 2, length=x) for i, x in enumerate(lengths)]
    for i, axis in enumerate(axes):
        parts.append(JOINT.format(parent=i, child=i + 1, height=lengths[i], axis=axis))
    (tmp_path / "arm.urdf").write_text(f'<robot name="arm">{"".join(parts)}</robot>')
    assert_plans(tmp_path, "--urdf", "arm.urdf")
