import difflib
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _files, _options
from rulebridge.bridge.cli._terminal import counted, say
from rulebridge.bridge.packs import finding
from rulebridge.bridge.packs.decoding import decode
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.formatter import formatted
from rulebridge.dsl.syntax.source import Source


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
    _files.require_whole(source)
    return formatted(source)


def _format(path: Path, check: bool, diff: bool) -> bool:
    source = finding.read_source(path)
    if _files.is_pinned(path):
        return False
    text = _tidy(source)
    if text == source.text:
        return False
    if diff:
        old, new = (each.removesuffix("\n").split("\n") for each in (source.text, text))
        say("\n".join(difflib.unified_diff(old, new, str(path), str(path), lineterm="")))
    elif not check:
        _files.save(path.resolve(), text)
    say(f"{'Would change' if check else 'Changed'} {path}")
    return True
