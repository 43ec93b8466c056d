"""A balance report as tables of words, and as text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rulebridge.bridge.analysis.wording import decimal, percent
from rulebridge.dsl.errors import listed

Report = Mapping[str, Any]


class Grid(NamedTuple):
    title: str
    heads: list[str]
    rows: list[list[str]]


def signed(gain: float | None) -> str:
    return "" if gain is None else f"{gain:+.1%}" if gain else "0%"


def place(at: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {step}" for name, step in at.items())


def varied(question: Report) -> list[str]:
    """The axes along which its rows differ."""
    rows = question["rows"]
    return [name for name in rows[0]["at"] if len({each["at"][name] for each in rows}) > 1]


def verdict(report: Report) -> str:
    mine = next(each for each in report["ranking"] if each["this"])
    if not report["questions"]:
        return f"{report['feature']} changes no roll or action that was weighed, so it scores 0%."
    equals = sum(each["rank"] == mine["rank"] for each in report["ranking"]) - 1
    shared = f", level with {equals} more" if equals else ""
    rank = f"{mine['rank']} of {len(report['ranking'])}{shared}"
    return f"{report['feature']} ranks {rank}, with a score of {signed(mine['score'])}."


def question_grid(question: Report) -> Grid:
    axes, measure = varied(question), question["measure"]
    chanced = any(row[side].get("chance") for row in question["rows"] for side in ("without", "with"))
    keys = {"chance": "chance" if measure in ("chance", "mean") else "chance to hit"} if chanced else {}
    keys["mean"] = "mean" if measure in ("chance", "mean") else measure
    rows = [
        [
            *(row["at"][name] for name in axes),
            *(" -> ".join(_figure(row[side], key) for side in ("without", "with")) for key in keys),
            signed(row["gain"]),
        ]
        for row in question["rows"]
    ]
    return Grid(question["question"], [*axes, *keys.values(), "gain"], rows)


def _figure(figures: Report, key: str) -> str:
    if figures.get(key) is None:
        return "refused" if "refused" in figures else "none"
    return ("~" if figures["method"] == "simulated" else "") + (percent if key == "chance" else decimal)(figures[key])


def ranking_grid(report: Report) -> Grid:
    """Those that change nothing are left to `notes`."""
    rows = []
    for each in (each for each in report["ranking"] if each["gains"] or each["this"]):
        first, *others = each["gains"] or ["nothing that was weighed"]
        name = each["name"] + " <-" * each["this"]
        rows.append(
            [str(each["rank"]), name, signed(each["score"]), first + f", and {len(others)} more" * bool(others)]
        )
    title = f"Among every {report['kind']} loaded" + (f", at {place(report['middle'])}" if report["middle"] else "")
    return Grid(title, ["rank", "name", "score", "changes most"], rows)


def _values(standing: Report) -> str:
    return ", ".join(f"{each['name']} {each['without']} -> {each['with']}" for each in standing["values"])


def notes(report: Report) -> list[str]:
    found = [f"On the sheet, which is not scored: {_values(report)}."] if report["values"] else []
    found += [f"Not applied in some of these: {why}." for why in report["skipped"]]
    found += [f"Its action {name} is not weighed. Try odds {name}." for name in report["actions"]]
    sides = [row[side] for each in report["questions"] for row in each["rows"] for side in ("without", "with")]
    found += dict.fromkeys(f"Refused: {each['refused']}" for each in sides if "refused" in each)
    if any(each.get("method") == "simulated" for each in sides):
        found.append("A figure with ~ is simulated. --json gives its confidence interval.")
    changed = len(report["questions"])
    found.append(f"It changes {changed} of the {changed + len(report['unchanged'])} rolls and actions weighed.")
    idle = [each for each in report["ranking"] if not each["gains"] and not each["this"]]
    if names := [each["name"] + f" ({_values(each)})" * bool(each["values"]) for each in idle if not each["refused"]]:
        found.append(f"These score 0%, since they change none: {listed(names, 'and', 100)}.")
    found += [f"{each['name']} could not be weighed: {each['refused']}" for each in idle if each["refused"]]
    found.append("A score is the largest gain on any one roll or action, less the largest loss.")
    return found


def report_text(report: Report) -> str:
    lines = [verdict(report), *(f"Weighed after: {each}" for each in report["with"])]
    lines += [f"Against: {each}" for each in report["without"]]
    for grid in (*map(question_grid, report["questions"]), ranking_grid(report)):
        widths = [max(map(len, column)) for column in zip(grid.heads, *grid.rows, strict=True)]
        rows = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (grid.heads, *grid.rows))
        lines += ["", grid.title, *(f"  {row}" for row in rows)]
    return "\n".join([*lines, "", *notes(report)])
