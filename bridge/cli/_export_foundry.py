"""`rulebridge export foundry DIR`."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import click

from rulebridge.bridge.cli._clients import client_files, write_client
from rulebridge.bridge.storage.disk import unwritable

# Foundry loads a module only from a folder that is named as its id.
MODULE = "rulebridge"
MANIFEST = "module.json"


@click.command()
@click.argument("place", metavar="DIR", type=click.Path(path_type=Path))
def command(place: Path) -> None:
    """Write the Foundry module.

    DIR is Foundry's user data folder, its Data/modules folder, or any other: the module is the folder `rulebridge`
    in it. A name that ends in .zip gives a file to upload to a hosting service.
    """
    files, place = client_files("foundry", MANIFEST), place.expanduser()
    if place.suffix.lower() == ".zip":
        _write_zip(place, files)
        click.echo(f"Wrote {place}. Upload it to your Foundry host as a module.")
    else:
        folder = _module_folder(place)
        write_client(folder, files, MANIFEST, lambda manifest: manifest.get("id") == MODULE)
        installed = folder.resolve().parent.name == "modules"
        click.echo(f"Wrote {folder}." + ("" if installed else " Move that folder into Foundry's Data/modules."))
    click.echo("Restart Foundry, switch rulebridge on under Manage Modules, and type /rb in chat.")


def _module_folder(place: Path) -> Path:
    for modules in (place / "Data" / "modules", place / "modules"):
        if modules.is_dir():
            return modules / MODULE
    return place if place.resolve().name == MODULE else place / MODULE


def _write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    try:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(f"{MODULE}/{name}", data)
    except OSError as error:
        raise unwritable(path, error) from None
