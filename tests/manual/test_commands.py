"""The `lanecast` command lines of each page succeed, in order, and write the files that they name.

They run the program in target/release. LANECAST_MANUAL is a folder to take the pages from, in place
of the checkout.
"""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import trimesh

ROOT = Path(__file__).parents[2]
MANUAL = Path(os.environ.get("LANECAST_MANUAL", ROOT))
PAGES = [MANUAL / "README.md", *sorted((MANUAL / "docs").glob("*.md"))]

TEXT_FILES = {
    "rays.csv": "ox,oy,oz,dx,dy,dz\n0,0,5,0,0,-1\n",
    "drive.csv": "x,y,z\n3,0,0\n4,0,0\n",
    "pipes.csv": "ax,ay,az,bx,by,bz,radius\n-2,0,0,2,0,0,0.1\n",
    "city.csv": "min_x,min_y,min_z,max_x,max_y,max_z\n0,0,0,1,1,1\n",
    "scan.ply": (
        "ply\nformat ascii 1.0\nelement vertex 1\n"
        "property float x\nproperty float y\nproperty float z\nend_header\n0 0 0.51\n"
    ),
}


def commands(page: Path) -> list[str]:
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line for line in lines if line.startswith("lanecast ")]


def write_inputs(folder: Path) -> None:
    box = trimesh.creation.box()
    for name in ["part.stl", "street.ply", "plant.obj", "model.glb"]:
        box.export(folder / name)
    np.save(folder / "grains.npy", [[0, 0, 0, 1.0], [1, 0, 0, 1.0]])
    for name, text in TEXT_FILES.items():
        (folder / name).write_text(text)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda p: p.name)
def test_the_commands_run(page: Path, tmp_path: Path) -> None:
    write_inputs(tmp_path)
    for command in commands(page):
        # More rounds would only repeat the first.
        brief = re.sub(
            r"^lanecast bench(?!.*--(rounds|from))", "lanecast bench --rounds 1", command
        )
        shell = ["bash", "-o", "pipefail", "-c", f'"$0"/{brief}', str(ROOT / "target/release")]
        run = subprocess.run(shell, cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, f"{command}\n{run.stderr}"
        for name in re.findall(r"(?:--out|--chart|--report|>) (\S+)", command):
            assert (tmp_path / name).stat().st_size > 0, command
