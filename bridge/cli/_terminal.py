"""Prints text that may hold a stranger's words."""

import re

import click

# Control codes can redraw a terminal, and direction marks can reorder what it shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def say(text: str, err: bool = False) -> None:
    click.echo(harmless(text), err=err)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
