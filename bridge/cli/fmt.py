import codecs
import difflib
import stat
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _options
from rulebridge.bridge.cli._terminal import counted, say
from rulebridge.bridge.packs import finding, pins
from rulebridge.bridge.packs.decoding import decode
from rulebridge.bridge.storage import surroundings
from rulebridge.bridge.storage.disk import write_whole
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.formatter import formatted
from rulebridge.dsl.syntax.source import Source, Span


@click.command()
@_options.files
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file would change.")
@click.option("--diff", is_flag=True, help="As --check, and show each change.")
@click.option("--system", hidden=True, expose_value=False)
@click.option("--rules", hidden=True, expose_value=False, multiple=True)
def command(files: Sequence[Path], check: bool, diff: bool) -> None:
    """Lay rule files out tidily, in place. Comments and meaning are kept.

    A file with a line that cannot be read is left as it is. FILES may be - for standard input.
    """
    if list(files) == [Path("-")]:
        source = Source("standard input", decode(sys.stdin.buffer.read()))
        text = _tidy(source)
        if check or diff:
            sys.exit(text != source.text)
        click.echo(text.encode(), nl=False)
        return
    paths = [each for path in files for each in (finding.rule_files(path, tests=True) if path.is_dir() else [path])]
    changed = broken = 0
    for path in paths:
        try:
            changed += _format(path, check or diff, diff)
        except RuleError as error:
            say(error.render(), err=True)
            broken += 1
    summary = f"{counted(changed, 'file')} {'would change' if check or diff else 'changed'}"
    say(f"{summary}, {len(paths) - changed - broken} left alone" + (f", {broken} with mistakes." if broken else "."))
    sys.exit(bool(broken or (changed and (check or diff))))


def _tidy(source: Source) -> str:
    if (at := source.text.find("\ufffd")) >= 0:
        message = "This character could not be read, and saving the file would lose it."
        raise RuleError("encoding", message, Span(source, at, at + 1), "Save the file as plain text in UTF-8.")
    return formatted(source)


def _format(path: Path, check: bool, diff: bool) -> bool:
    source, table = finding.read_source(path), surroundings.table_of(path)
    # Another's pack stays as it was pinned.
    if table and any(each.path(table).resolve() == path.resolve() for each in pins.read(table)):
        return False
    text = _tidy(source)
    if text == source.text:
        return False
    if diff:
        old, new = (each.removesuffix("\n").split("\n") for each in (source.text, text))
        say("\n".join(difflib.unified_diff(old, new, str(path), str(path), lineterm="")))
    elif not check:
        _save(path.resolve(), text)
    say(f"{'Would change' if check else 'Changed'} {path}")
    return True


def _save(path: Path, text: str) -> None:
    """Keeps the file's line endings and its permissions. What was not plain UTF-8 gets a mark that says it is."""
    data, mode = path.read_bytes(), stat.S_IMODE(path.stat().st_mode)
    if not mode & stat.S_IWUSR:
        raise RuleError("storage", f"{path} is read-only.", hint="It was left as it is.")
    marked = data.startswith(codecs.BOM_UTF8) or b"\0" in data or data.decode("utf-8", "ignore").encode() != data
    ending = "\r\n" if b"\r\n" in data.replace(b"\0", b"") else "\n"
    write_whole(path, "\ufeff" * marked + text.replace("\n", ending), mode)
    path.chmod(mode)
