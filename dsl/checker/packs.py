"""Groups files into packs, and puts the packs in the order of their needs."""

from rulebridge.dsl.errors import RuleError, nearest
from rulebridge.dsl.model import BUILT_IN, HOUSE, Pack, Rules
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.lines import RuleFile
from rulebridge.dsl.syntax.names import key_of


def gather_packs(rules: Rules, files: list[RuleFile], errors: list[RuleError]) -> None:
    packs: dict[str, Pack] = {}
    for file in sorted(files, key=lambda each: (each.source.short_name, each.source.name)):
        _join(packs, file, errors)
    games = [pack for pack in packs.values() if pack.is_game]
    for other in games[1:]:
        message = f"{other.name} and {games[0].name} are both games."
        errors.append(RuleError("two_games", message, other.span, "A table plays one game. Choose it with --system."))
    rules.game = games[0] if games else None
    needs = {pack: _needs(pack, packs, rules.game, errors) for pack in packs.values()}
    if house := packs.get(HOUSE):
        needs[house] = [pack for pack in packs.values() if pack is not house]
    _close(needs, errors)
    rules.packs = sorted(packs.values(), key=lambda pack: (len(pack.sees), pack.key))
    for rank, pack in enumerate(rules.packs):
        pack.rank = rank
    rules.table.sees = {BUILT_IN, *rules.packs}


def _join(packs: dict[str, Pack], file: RuleFile, errors: list[RuleError]) -> None:
    headings = [line for line in file.lines if isinstance(line, s.PackLine)]
    for extra in headings[1:]:
        errors.append(RuleError("duplicate", "A file holds one pack.", extra.span, "Move this one to its own file."))
    name = headings[0].name.text if headings else file.source.pack or HOUSE
    pack = packs.setdefault(key_of(name), Pack(name))
    if headings and pack.span.text:
        message = f"The pack {name} is in both {pack.span.source.name} and {file.source.name}."
        errors.append(RuleError("duplicate", message, headings[0].span, "Remove one, or rename it."))
        return
    if headings:
        pack.name, pack.span, pack.version = name, headings[0].span, headings[0].version
        pack.is_game = headings[0].word == "game"
    pack.sources.append(file.source)
    for line in file.lines:
        match line:
            case s.Needs():
                pack.wants.append(line)
            case s.Suggests(suggested):
                pack.suggests.append(suggested.text)
            case s.Credit(word, text):
                pack.credits[word.replace("license", "licence")] = text
            case s.Added(_, names):
                pack.added.update(name.key for name in names)
            case s.Flag("unofficial"):
                pack.unofficial = True


def _needs(pack: Pack, packs: dict[str, Pack], game: Pack | None, errors: list[RuleError]) -> list[Pack]:
    found = [game] if game and game is not pack else []
    for line in pack.wants:
        needed = packs.get(line.name.key)
        if needed is None:
            guess = nearest(line.name.text, (each.name for each in packs.values()))
            hint = (
                f"Did you mean {guess}?" if guess else "Add that pack first. If it is a game, choose it with --system."
            )
            message = f"{pack.name} needs {line.name.text}, which is not loaded."
            errors.append(RuleError("missing_pack", message, line.name.span, hint))
            continue
        if line.version and not _fits(needed, line.version):
            message = f"{pack.name} needs {needed.name} {line.version}, but this is {needed.version or 'unnumbered'}."
            errors.append(RuleError("wrong_edition", message, line.span, "Ask its author for one that fits."))
        if needed is not pack:
            found.append(needed)
    return found


def _fits(pack: Pack, wanted: str) -> bool:
    """A game must be that edition. A pack may be a later version with the same first number."""
    have, want = (pack.version or "").split("."), wanted.split(".")
    if have[: len(want)] == want:
        return True
    if pack.is_game or not all(each.isdecimal() for each in have + want):
        return False
    return have[0] == want[0] and list(map(int, have)) >= list(map(int, want))


def _close(needs: dict[Pack, list[Pack]], errors: list[RuleError]) -> None:
    for pack in needs:
        pack.sees = {BUILT_IN, pack}
        pending = [(each, [pack, each]) for each in needs[pack]]
        while pending:
            needed, path = pending.pop()
            if needed is pack and pack is min(path, key=lambda each: each.key):
                message = f"These packs need each other: {' needs '.join(each.name for each in path)}."
                span = next((line.span for each in path for line in each.wants), None)
                errors.append(RuleError("cycle", message, span, "Move what they share to a third pack."))
            if needed not in pack.sees:
                pack.sees.add(needed)
                pending += [(each, [*path, each]) for each in needs[needed]]
