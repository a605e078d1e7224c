"""Parquet and Arrow."""

import datetime
import decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from textlint_unicode import check_batch, fix_batch

NFD, NFC = "cafe\u0301", "caf\xe9"


def table(word):
    categories = pa.DictionaryArray.from_arrays(pa.array([2, 0, None, 1], pa.int8()), ["z", word, "a"], ordered=True)
    moment = datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)
    columns = {
        "n": [1, 2, None, 4],
        "text": [None, "x", "", word],
        "large": pa.array(["x", word, None, "y"], pa.large_string()),
        "category": categories,
        "chat": [[], None, [{"at": moment, "say": None}, {"at": None, "say": word}], [None]],
        "tags": pa.array([[("k", word)], None, [], []], pa.map_(pa.string(), pa.string())),
        "pair": pa.array([["a", "b"]] * 3 + [["c", word]], pa.list_(pa.string(), 2)),
        "deep": pa.array([None, [["x"], [word]], [], []], pa.large_list(pa.list_(pa.string()))),
        "blob": [NFD.encode()] * 4,
        "price": [decimal.Decimal("1.50")] * 4,
    }
    return pa.table(columns, metadata={"origin": "test"})


SPOTS = [
    *[(1, "tags[0].value"), (2, "large"), (2, "deep[1][0]"), (3, "chat[1].say")],
    *[(4, "text"), (4, "category"), (4, "pair[1]")],
]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "zstd", "use_dictionary": False, "store_schema": False},
        {"compression": {"text": "gzip"}, "sorting_columns": [pq.SortingColumn(0)]},
    ],
)
def test_parquet_keeps_all_but_the_faults(project, tmp_path, options):
    for path, word in ((project.root / "a.parquet", NFD), (tmp_path / "expected.parquet", NFC)):
        pq.write_table(table(word), path, row_group_size=3, **options)
    assert project.spots(keys=["line", "record", "field"]) == [(None, *spot) for spot in SPOTS]
    assert project.findings("--fix") == []
    fixed, expected = (
        pq.ParquetFile(project.root / "a.parquet"),
        pq.ParquetFile(tmp_path / "expected.parquet"),
    )
    assert fixed.read().to_pylist() == expected.read().to_pylist()
    assert fixed.schema.equals(expected.schema) and fixed.schema_arrow.equals(
        expected.schema_arrow, check_metadata=True
    )

    def layout(file):
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        return [
            (g.num_rows, g.sorting_columns, [g.column(c).compression for c in range(g.num_columns)]) for g in groups
        ]

    assert layout(fixed) == layout(expected)


@pytest.mark.parametrize(
    ("new", "read"), [(pa.ipc.new_file, pa.ipc.open_file), (pa.ipc.new_stream, pa.ipc.open_stream)]
)
def test_arrow(project, new, read):
    with new(project.root / "a.arrow", table(NFD).schema) as writer:
        writer.write_table(table(NFD), max_chunksize=3)
    assert project.spots(keys=["record", "field"]) == SPOTS
    assert project.findings("--fix") == []
    fixed = read((project.root / "a.arrow").read_bytes()).read_all()
    assert fixed.to_pylist() == table(NFC).to_pylist() and fixed.schema.equals(table(NFC).schema, check_metadata=True)


@pytest.mark.parametrize("name", ["a.parquet", "file.arrow", "stream.arrow"])
def test_a_large_file_is_split(project, name):
    data = pa.table({"t": [f"{n:0200x}{NFD if n % 9000 == 8999 else ''}" for n in range(27_000)]})
    if name == "a.parquet":
        pq.write_table(data, project.root / name, row_group_size=1000, compression="none")
    else:
        with (pa.ipc.new_file if "file" in name else pa.ipc.new_stream)(project.root / name, data.schema) as writer:
            writer.write_table(data, max_chunksize=1000)
    assert project.spots("--jobs", 2, keys=["record"]) == [(9000,), (18_000,), (27_000,)]
    assert project.findings("--jobs", 2, "--fix") == []


def test_invalid_utf8_is_found_and_kept(project):
    values = pa.array([b"ok", b"\xff " + NFD.encode()]).view(pa.string())
    pq.write_table(pa.table({"t": values}), project.root / "a.parquet")
    assert project.spots("--fix", keys=["rule", "record"]) == [("invalid-utf8", 2)]
    assert pq.read_table(project.root / "a.parquet")["t"].cast(pa.binary())[1].as_py() == b"\xff " + NFC.encode()


def test_offsets_keys_and_column_names(project):
    columns = {
        "t": [NFD, "x"],
        "answers": [{"answer_start": [1]}] * 2,
        "id": ["a b", "a\xa0b"],
        "i\u200bd": [1, 2],
    }
    pq.write_table(pa.table(columns), project.root / "a.parquet")
    assert project.spots("--fix", "--key", "id", keys=["rule", "record"]) == [
        *[("key-collision", None), ("invisible-character", None), ("not-normalized", 1), ("key-collision", 2)]
    ]


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_a_truncated_file(project, name):
    if name == "a.parquet":
        pq.write_table(table(NFD), project.root / name)
    else:
        with pa.ipc.new_stream(project.root / name, table(NFD).schema) as writer:
            writer.write_table(table(NFD))
    done = project.write({name: (project.root / name).read_bytes()[:-40]}).run("check")
    assert done.returncode == 2 and "cut short" in done.err


def test_batch_functions():
    rows = check_batch(pa.concat_tables([table("clean").slice(0, 1), table(NFD)]))
    assert [(number, f.field) for number, row in enumerate(rows) for f in row] == SPOTS
    assert fix_batch(table(NFD)).to_pylist() == table(NFC).to_pylist()
    assert fix_batch([NFD, None, "p\u0430y"], unsafe=True, ignore=["not-normalized"]) == [NFD, None, "pay"]
    assert list(map(len, check_batch([NFD, None, "x"]))) == [1, 0, 0]
