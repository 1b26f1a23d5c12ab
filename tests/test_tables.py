import json
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pytest

from pipeline.core.conversion import Conversion, convert_tables
from pipeline.core.errors import NewscapError
from pipeline.core.files import Format, new_file, new_folder
from pipeline.core.tables import Table, TableSpec, folder_digest, write_table

SPEC = TableSpec(Format("toy", 1), pa.schema({"key": pa.string(), "number": pa.int64()}), shard_rows=7, group_rows=3)
ROWS = [{"key": f"k{number}", "number": number} for number in range(20)]


@pytest.fixture
def folder(tmp_path):
    write_table(tmp_path / "table", SPEC, ROWS, {"note": 1})
    return tmp_path / "table"


@pytest.mark.parametrize("cache_mb", [0, 64])
def test_rows_come_back_in_order_and_by_key(folder, cache_mb):
    table = Table(folder, SPEC, cache_mb)
    assert (len(table), len(table.shards), table.details) == (20, 3, {"note": 1})
    assert list(table.rows()) == ROWS
    assert [table[row["key"]] for row in ROWS[::-1]] == ROWS[::-1]
    assert len(table._groups) == (8 if cache_mb else 1)


def test_a_newer_version_is_refused_and_an_older_one_read(folder):
    assert len(Table(folder, replace(SPEC, format=Format("toy", 2)))) == 20
    manifest = json.loads((folder / "table.json").read_text())
    (folder / "table.json").write_text(json.dumps({**manifest, "version": 2}))
    with pytest.raises(NewscapError, match=r"toy format 2.*upgrade"):
        Table(folder, SPEC)


def test_shards_without_a_manifest_are_not_a_table(folder):
    (folder / "table.json").unlink()
    with pytest.raises(NewscapError, match="missing"):
        Table(folder, SPEC)


def test_the_digest_follows_the_content(folder, tmp_path):
    write_table(tmp_path / "same", SPEC, ROWS, {"note": 1})
    write_table(tmp_path / "other", SPEC, [*ROWS[:-1], {"key": "k19", "number": 0}], {"note": 1})
    assert folder_digest(folder) == folder_digest(tmp_path / "same") != folder_digest(tmp_path / "other")


def test_worker_processes_write_what_one_process_does(folder, tmp_path):
    for workers in (1, 2):
        conversion = Conversion(Table(folder, SPEC), partial(sorted, key=len), tmp_path / str(workers), SPEC)
        convert_tables([conversion], "", workers)
    assert list(Table(tmp_path / "2", SPEC).rows()) == ROWS
    assert folder_digest(tmp_path / "1") == folder_digest(tmp_path / "2")


def test_a_failed_write_leaves_the_old_content(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "file").write_text("old")
    with pytest.raises(OSError, match="disk full"), new_file(tmp_path / "out" / "file") as draft:
        draft.write_text("half")
        raise OSError("disk full")
    with pytest.raises(OSError, match="disk full"), new_folder(tmp_path / "out") as draft:
        (draft / "file").write_text("half")
        raise OSError("disk full")
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "file"]
    assert (tmp_path / "out" / "file").read_text() == "old"


def test_a_table_stored_before_a_column_was_added_has_its_default(tmp_path):
    before = TableSpec(Format("things", 1), pa.schema({"key": pa.string()}))
    after = TableSpec(Format("things", 2), pa.schema({"key": pa.string(), "note": pa.string()}), defaults={"note": "-"})
    write_table(tmp_path, before, [{"key": "a"}])
    table = Table(tmp_path, after)
    assert table["a"] == {"key": "a", "note": "-"}
    assert list(table.rows()) == list(table.rows("key", "note")) == [table["a"]]
    assert list(table.rows("note")) == [{"note": "-"}] and list(table.rows("key")) == [{"key": "a"}]
