"""`rulebridge export foundry`."""

import json
import re
import zipfile
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from rulebridge.bridge.cli import main


def export(place):
    return CliRunner().invoke(main, ["export", "foundry", str(place)])


def test_the_module_is_whole(modules):
    folder = modules / "rulebridge"
    manifest = json.loads((folder / "module.json").read_text())
    assert (manifest["id"], manifest["version"]) == (folder.name, version("rulebridge"))
    needed = [folder / each for each in manifest["esmodules"] + manifest["styles"]]
    for script in folder.rglob("*.js"):
        needed += [script.parent / each for each in re.findall(r'from "(.+)";', script.read_text(encoding="utf-8"))]
    assert [each for each in needed if not each.is_file()] == []


@pytest.mark.parametrize("typed", ["", "Data", "Data/modules", "Data/modules/rulebridge"])
def test_any_of_foundrys_folders_will_do(tmp_path, typed):
    (tmp_path / "Data/modules/other").mkdir(parents=True)
    for _ in range(2):
        assert export(tmp_path / typed).exit_code == 0
    assert list(tmp_path.rglob("module.json")) == [tmp_path / "Data/modules/rulebridge/module.json"]


def test_a_zip_holds_the_same_files(tmp_path, modules):
    assert export(tmp_path / "module.zip").exit_code == 0
    with zipfile.ZipFile(tmp_path / "module.zip") as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    files = (each for each in modules.rglob("*") if each.is_file())
    assert zipped == {each.relative_to(modules).as_posix(): each.read_bytes() for each in files}


def test_other_files_are_left_alone(tmp_path):
    notes = tmp_path / "rulebridge" / "notes.txt"
    notes.parent.mkdir()
    notes.write_text("mine")
    for place, words in [(tmp_path, "holds other files"), (notes, "cannot be"), (notes / "a.zip", "cannot be")]:
        result = export(place)
        assert result.exit_code == 1
        assert words in result.output
    assert (list(notes.parent.iterdir()), notes.read_text()) == ([notes], "mine")
