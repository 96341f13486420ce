"""libracklens through ctypes, with pyarrow as an independent reader of its streams.

test_library.py runs these.
"""

import ctypes
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from ctypes import POINTER, byref, c_char, c_char_p, c_int, c_size_t, c_void_p
from datetime import UTC, datetime

import pyarrow as pa
import pytest

USAGE, INPUT, NO_ANSWER, CANCELLED = 1, 2, 3, 5
ArrowArrayStream = c_void_p * 5


class Error(ctypes.Structure):
    _fields_ = (
        ("status", c_int),
        ("line", c_int),
        ("column", c_int),
        ("file", c_char * 1024),
        ("message", c_char * 512),
        ("hint", c_char * 512),
    )


class RefusalError(Exception):
    def __init__(self, error: Error):
        super().__init__(error.message.decode())
        self.error = error


SIGNATURES = {
    "rl_version": (c_char_p, []),
    "rl_catalog_open": (c_int, [c_void_p, c_char_p, POINTER(Error)]),
    "rl_catalog_destroy": (None, [c_void_p]),
    "rl_ask": (c_int, [c_void_p, c_void_p, POINTER(c_char_p), POINTER(Error)]),
    "rl_ask_cancellable": (c_int, [c_void_p, c_void_p, c_void_p, c_void_p, POINTER(Error)]),
    "rl_run": (c_int, [c_void_p, c_char_p, POINTER(Error)]),
    "rl_answer_stream": (c_int, [c_void_p, c_void_p, POINTER(Error)]),
    "rl_answer_note": (c_char_p, [c_void_p, c_size_t]),
    "rl_answer_destroy": (None, [c_void_p]),
}


@contextmanager
def owned(create, destroy, *arguments):
    out, error = c_void_p(1), Error()
    status = create(byref(out), *arguments, error)
    if status != 0:
        assert (error.status, out.value) == (status, None)
        raise RefusalError(error)
    try:
        yield out
    finally:
        destroy(out)


class Library:
    def __init__(self, path):
        self.c = ctypes.CDLL(str(path))
        for name, (result, parameters) in SIGNATURES.items():
            getattr(self.c, name).restype = result
            getattr(self.c, name).argtypes = parameters

    def catalog(self, path):
        return owned(self.c.rl_catalog_open, self.c.rl_catalog_destroy, bytes(path))

    def ask(self, catalog, question):
        words = [*map(str.encode, shlex.split(question)), None]
        array = (c_char_p * len(words))(*words)
        return owned(self.c.rl_ask, self.c.rl_answer_destroy, catalog, array)

    def run(self, plan):
        return owned(self.c.rl_run, self.c.rl_answer_destroy, plan.encode())

    def stream(self, answer):
        stream, error = ArrowArrayStream(), Error()
        assert self.c.rl_answer_stream(stream, answer, error) == 0, error.message
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream))

    def table(self, path, question):
        """Reads the stream only after its answer and catalog are gone."""
        with self.catalog(path) as catalog, self.ask(catalog, question) as answer:
            stream = self.stream(answer)
        table = stream.read_all()
        table.validate(full=True)
        return table


@pytest.fixture(scope="module")
def library(build):
    return Library(build / "libracklens.so")


def test_version(library):
    assert re.fullmatch(rb"\d+\.\d+\.\d+", library.c.rl_version())


def test_types_and_units(library, centre):
    table = library.table(centre, "p=power:kW n=count(power) --by rack,time --every 1h")
    assert [(field.name, field.type, field.metadata or {}) for field in table.schema] == [
        ("rack", pa.string(), {}),
        ("time", pa.timestamp("us", "UTC"), {}),
        ("p", pa.float64(), {b"units": b"kW"}),
        ("n", pa.int64(), {}),
    ]
    assert table.to_pylist()[0] == {
        "rack": "r1",
        "time": datetime(2024, 3, 1, tzinfo=UTC),
        "p": pytest.approx(2),
        "n": 120,
    }


def test_rows_are_in_the_answers_order(library, centre):
    table = library.table(centre, "power --by node")
    assert table["node"].to_pylist() == ["n1", "n2", "n3", "n10"]


def test_an_empty_answer_has_its_columns(library, centre):
    table = library.table(centre, "p=power --by node --where node=n99")
    assert (table.column_names, table.num_rows) == (["node", "p"], 0)


def test_sql_keeps_its_own_types(library, centre):
    question = "p=power --by node --sql 'SELECT list(p > 600 ORDER BY p) AS high FROM answer'"
    assert library.table(centre, question).to_pylist() == [{"high": [False, False, True, True]}]


def test_an_answer_outlives_its_catalog_and_streams_again(library, centre):
    with ExitStack() as later:
        with library.catalog(centre) as catalog:
            answer = later.enter_context(library.ask(catalog, "p=power --by rack"))
        streams = [library.stream(answer) for _ in range(2)]
        assert library.c.rl_answer_note(answer, 0)
        assert library.c.rl_answer_note(answer, 10**6) is None
    for stream in streams:
        assert stream.read_all().to_pydict() == {"rack": ["r1", "r2"], "p": [2000, 500]}


def test_a_saved_plan_gives_the_same_answer(library, racklens, centre):
    question = "power energy:kWh --by rack"
    plan = racklens.ok("explain", "--catalog", centre, "--format", "json", *question.split())
    with library.run(plan) as answer:
        table = library.stream(answer).read_all()
    assert table.num_rows == 2
    assert table.equals(library.table(centre, question), check_metadata=True)


@pytest.mark.parametrize("plan", ["", "{", "[]", '{"version": 999}'])
def test_a_bad_plan_is_refused(library, plan):
    with pytest.raises(RefusalError) as refusal, library.run(plan):
        pass
    assert refusal.value.error.status == INPUT


@pytest.mark.parametrize(
    ("question", "status"),
    [("", USAGE), ("power --by", USAGE), ("power --frob", USAGE), ("power --by job", NO_ANSWER)],
)
def test_a_bad_question_is_refused(library, centre, question, status):
    with pytest.raises(RefusalError) as refusal:
        library.table(centre, question)
    assert refusal.value.error.status == status


@pytest.mark.parametrize(
    ("name", "old", "new", "line"),
    [("racklens.yaml", "value: power", "value: powr", 8), ("bmc.csv", "3000", "powr", 3)],
)
def test_a_fault_in_a_file_has_its_place(library, centre, capfd, name, old, new, line):
    path = centre.with_name(name)
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(RefusalError, match="powr") as refusal:
        library.table(centre, "power")
    error = refusal.value.error
    assert (error.status, error.file, error.line) == (INPUT, bytes(path), line)
    assert capfd.readouterr() == ("", "")


def test_null_is_accepted_where_promised(library, tmp_path):
    library.c.rl_catalog_destroy(None)
    library.c.rl_answer_destroy(None)
    out = c_void_p(1)
    assert library.c.rl_catalog_open(byref(out), bytes(tmp_path / "missing.yaml"), None) == INPUT
    assert out.value is None


def test_a_flag_cancels_a_question(library, centre):
    endless = b"SELECT sum(hash(i)) FROM range(1000000000000000) t(i)"
    words = (c_char_p * 4)(b"power", b"--sql", endless, None)
    ask, destroy = library.c.rl_ask_cancellable, library.c.rl_answer_destroy
    with (
        library.catalog(centre) as catalog,
        pytest.raises(RefusalError) as refusal,
        owned(ask, destroy, catalog, words, byref(c_int(1))),
    ):
        pass
    assert refusal.value.error.status == CANCELLED


def test_threads_share_a_catalog(library, centre):
    expected = {"n1 kWh": 1, "n2 Wh": 3000, "n10 MJ": 1.8, "n3 kJ": 900}

    def energy(case):
        node, units = case.split()
        with library.ask(catalog, f"e=energy:{units} --where node={node}") as answer:
            return library.stream(answer).read_all()["e"][0].as_py()

    with library.catalog(centre) as catalog, ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(energy, [*expected] * 3))
    assert answers == pytest.approx([*expected.values()] * 3)


def test_a_catalogs_cache_is_used(library, centre):
    plain = library.table(centre, "power --by rack,time --every 1h")
    centre.write_text(centre.read_text() + "cache: {folder: kept}\n")
    for _ in range(2):
        assert library.table(centre, "power --by rack,time --every 1h") == plain
        assert list(centre.with_name("kept").glob("*.parquet"))
