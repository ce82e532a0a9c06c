"""OpenVDB's meshToLevelSet, through its Python module, on a ball about the origin in voxels.

python3 openvdb_level_set.py WORK.npz
"""
import json
import sys
import time

import numpy as np
import pyopenvdb

HALF_WIDTH = 3


def main() -> None:
    work = np.load(sys.argv[1])
    points, triangles = work["points"].astype(np.float32), work["triangles"].astype(np.uint32)
    began = time.perf_counter()
    grid = pyopenvdb.FloatGrid.createLevelSetFromPolygons(points, triangles, halfWidth=HALF_WIDTH)
    seconds = time.perf_counter() - began

    radius = np.linalg.norm(points[0])
    heights = np.linspace(-HALF_WIDTH, HALF_WIDTH, len(points))
    cells = np.rint(points * (1 + heights / radius)[:, None]).astype(int)
    exact = np.clip(np.linalg.norm(cells, axis=1) - radius, -HALF_WIDTH, HALF_WIDTH)
    reader = grid.getConstAccessor()
    found = np.array([reader.getValue(cell) for cell in map(tuple, cells.tolist())])
    print("RESULT", json.dumps({"seconds": {"convert": seconds}, "band": grid.activeVoxelCount(),
                                "error": float(np.abs(found - exact).max())}))


main()
