"""Turning the cache on, its cap, and `racklens cache`."""

import os
import random
import stat

import pytest
from cache_support import samples


@pytest.mark.parametrize(
    ("keys", "flags", "is_on"),
    [
        ({}, [], False),
        ({}, ["--cache"], True),
        ({}, ["--cache", "--no-cache"], False),
        ({"cache": True}, [], True),
        ({"cache": {"size": "1 GiB"}}, [], True),
        ({"cache": True}, ["--no-cache"], False),
        ({"cache": False}, [], False),
        ({"cache": False}, ["--cache"], True),
    ],
)
def test_it_is_opt_in(make_site, keys, flags, is_on):
    site = make_site(**keys)
    assert site.racklens.query(site.catalog, "power", *flags) == [["200"]]
    assert site.folder.exists() == is_on


def test_it_is_private(site):
    site.ask("power", umask=0)
    assert stat.S_IMODE(site.folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in site.folder.iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("cache", "folder"),
    [(True, "home/.cache/racklens"), ({"folder": "~/c"}, "home/c"), ({"folder": "a/b"}, "a/b")],
)
def test_where_it_is(make_site, cache, folder):
    site = make_site(cache=cache)
    environment = {"XDG_CACHE_HOME": "relative", "HOME": str(site.root / "home")}
    site.ask("power", env=environment, cwd=site.root / "bmc")
    assert list((site.root / folder).glob("*.parquet"))
    shown = site.racklens.run("cache", env=environment, cwd=site.root)
    assert f"in {site.root / folder}, which may hold 10 GB" in shown.stderr


def test_a_catalog_overrules_one_that_it_includes(make_site):
    files = {"bmc/a.csv": samples(), "etc/site.yaml": "cache: {folder: kept}\n"}
    for keys, is_on in (({"cache": False}, False), ({}, True)):
        site = make_site(files, include=["etc/site.yaml"], **keys)
        site.racklens.query(site.catalog, "power")
        assert (site.root / "etc/kept").exists() == is_on


@pytest.mark.parametrize(
    ("cache", "words"),
    [
        ("sometimes", "true or false"),
        ({"size": "20"}, "such as 500MB"),
        ({"size": "0GB"}, "such as 500MB"),
        ({"size": "1e30GB"}, "such as 500MB"),
        ({"foldr": "x"}, "did you mean 'folder'?"),
    ],
)
def test_a_bad_setting_is_refused(make_site, cache, words):
    site = make_site(cache=cache)
    assert words in site.racklens.refused("query", "power", "--catalog", site.catalog)


def test_the_least_recently_used_go_first(make_site):
    def size():
        return sum(int(row["bytes"]) for row in site.listing())

    def age_everything():
        for path in site.folder.iterdir():
            os.utime(path, ns=(0, path.stat().st_mtime_ns - 10**10))

    site = make_site()
    for alias in ("first", "second", "third", "first"):
        site.ask(f"{alias}=power")
        age_everything()
    cap = size()
    site.catalog.write_text(site.catalog.read_text()[:-2] + f', "cache": {{"size": "{cap}B"}}}}')
    site.ask("fourth=power")
    assert size() <= cap
    assert not site.entries("source")
    site.ask("fifth=power")
    kept = {holds.split()[-1] for holds in site.entries("result", "answer").values()}
    assert kept == {"first", "third", "fourth", "fifth"}


def test_a_source_larger_than_the_cap_evicts_nothing(make_site):
    scattered = random.Random(1).sample(range(10**7), 40_000)  # even times would pack into 3 kB
    site = make_site({"bmc/a.csv": samples(scattered)}, cache={"size": "100kB"})
    site.agree("elapsed")
    kept = site.rows_files("source")
    assert site.agree("count(power)")["rows"] == [[120_000]]
    assert site.rows_files("source") == kept != set()


def test_showing_and_clearing(site):
    assert site.listing() == []
    assert not site.folder.exists()
    site.ask("energy")
    listing = site.listing()
    assert {"source", "result", "interval"} <= {row["kind"] for row in listing}
    assert f"bmc: {site.root}/bmc/a.csv" in [row["holds"] for row in listing]

    key = "0123456789abcdef" * 2
    others = ["notes.txt", f"{key}.parquet", "racklens-1.parquet", f"racklens-{key}.parquet.bak"]
    for name in others:
        (site.folder / name).write_text("mine")
    (site.folder / f"racklens-{key}.draft").mkdir()
    (site.folder / f"racklens-{key}.facts").symlink_to(site.catalog)
    cleared = site.racklens.run("cache", "clear", cwd=site.root)
    assert f"removed {len(listing)} entries" in cleared.stderr
    left = {path.name for path in site.folder.iterdir()}
    assert left == {*others, f"racklens-{key}.draft", f"racklens-{key}.facts"}


def test_an_unknown_action_clears_nothing(site):
    site.ask("power")
    assert "'racklens cache clear'" in site.racklens.refused("cache", "clean", status=2)
    assert site.entries("source")
