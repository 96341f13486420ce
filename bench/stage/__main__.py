"""Measures staging and its detectors, and prints each part's tables."""

import importlib
import sys
import tempfile
from pathlib import Path

from bench.options import BUILD, parser_for
from bench.process import ROOT, Failure
from bench.stage.setting import Setting

# Each is a module here, with a function `run` that takes a Setting.
PARTS = ("speed", "quality", "puts", "workflow")


def main() -> int:
    parser = parser_for("stage", __doc__, PARTS)
    parser.add_argument("--scale", type=float, default=1, help="of each load, for a quick try")
    fields = ROOT.parent / "shared/data/fields"
    parser.add_argument("--fields", type=Path, default=fields, help="a folder of real fields")
    options = parser.parse_args()
    status = 0
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory(dir=options.data) as folder:
            setting = Setting(BUILD, Path(folder), options.scale, options.fields.resolve())
            try:
                importlib.import_module(f"bench.stage.{name}").run(setting)
            except Failure as failure:
                print(f"failed: {name}: {failure}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
