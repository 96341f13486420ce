"""A field large enough for the checker to share out."""

import math
from array import array

RAW = ("--variable", "u", "--type", "f32", "--shape", "64x64x48")
POINTS = 64 * 64 * 48


def test_four_threads_find_what_one_does(racklens, tmp_path):
    paths = [tmp_path / f"{version}.f32" for version in range(4)]
    for version, path in enumerate(paths):
        values = array("f", range(POINTS))
        if version:
            values[POINTS * version // 4] = values[-1] = math.nan
        path.write_bytes(values)
    one, four = (racklens.run("stage", "check", *paths, *RAW, "--threads", n) for n in (1, 4))
    assert all(f"0,0,{z}" in one.stdout for z in (12, 24, 36)), one.stdout + one.stderr
    assert (four.returncode, four.stdout) == (3, one.stdout)
