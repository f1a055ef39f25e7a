import json

import pytest

from tests.validate.assets import entity, project, scene, write

OLD = entity("old.mesh", "old")


@pytest.fixture
def gate(cli, here):
    """Validates against a baseline that holds one missing mesh in each of two scenes."""
    write(here / "assets", project({"a.scene": scene(OLD), "b.scene": scene(OLD)}))
    assert cli("validate", "assets", "--baseline", "known.json", "--update-baseline").exit_code == 0
    return lambda *arguments: cli("validate", *arguments, "--baseline", here / "known.json")


def entries(here):
    return [(each["path"], each["where"]) for each in json.loads((here / "known.json").read_text())["findings"]]


def test_old_findings_pass_wherever_they_move(gate, here, monkeypatch):
    write(here, {"assets/a.scene": "\n\n" + scene(entity(), OLD)})
    monkeypatch.chdir(here / "assets")
    result = gate(".")
    assert (result.exit_code, result.stdout) == (0, "Checked 6 files: no findings (2 more in the baseline).\n")


def test_a_new_finding_fails_and_changes_no_baseline(gate, here):
    write(here, {"assets/a.scene": scene(OLD, entity("new.mesh"))})
    result = gate("assets")
    assert result.exit_code == 1 and "new.mesh" in result.stdout and "old.mesh" not in result.stdout
    assert gate("assets", "--prune-baseline").exit_code == 1
    assert entries(here) == [("assets/a.scene", "old.mesh"), ("assets/b.scene", "old.mesh")]


def test_stale_entries_are_reported_and_pruned(gate, here):
    (here / "assets/a.scene").unlink()
    result = gate("assets")
    assert result.exit_code == 0 and "1 stale entry: reference/missing-mesh in assets/a.scene" in result.stdout
    gate("assets", "--prune-baseline")
    assert entries(here) == [("assets/b.scene", "old.mesh")]


def test_what_a_run_did_not_look_for_is_kept(gate, here):
    assert "stale" not in gate("assets/a.scene", "--update-baseline").stdout
    assert "stale" not in gate("assets", "--select", "file", "--prune-baseline").stdout
    assert len(entries(here)) == 2


@pytest.mark.parametrize(
    "content",
    [
        None,
        "{",
        "[]",
        '{"findings": [{"rule": "a/b"}]}',
        '{"findings": [{"rule": 1, "path": "", "where": "", "count": 1}]}',
    ],
)
def test_a_missing_or_damaged_baseline_is_exit_2(cli, here, content):
    write(here, project({"known.json": content}))
    result = cli("validate", ".", "--baseline", "known.json")
    assert result.exit_code == 2 and "known.json" in result.stderr and "bug" not in result.stderr


def test_updating_needs_a_file(cli, here):
    assert cli("validate", write(here, project()), "--update-baseline").exit_code == 2
