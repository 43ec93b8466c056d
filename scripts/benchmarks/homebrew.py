"""A crowded paradigm table with much homebrew. It uses nothing that release 1.0 lacks."""

from pathlib import Path

CHARACTERS, NPCS, RULES_A_FILE = 8, 32, 50
_SKILLS = ("stealth", "investigate", "force", "skill")
_STATS = ("STR", "END", "AGI", "PER", "WIL", "DIS")
_ROLLS = ("melee attack", "ranged attack", "melee damage", "ranged damage", "parry")
# The cookbook's kinds of rule. Bars part the lines.
SHAPES = (
    "specialization {name}: | +{size} to {skill}",
    "specialization {name}: | requires {stat} >= {least} | +{size} to {roll} when Aura > 0",
    "specialization {name}: | ranks up to 3 | +{size} * rank to max Aura",
    "specialization {name}: | on melee attack hit when margin >= {least} once per turn: |     apply Bleeding to target",
    "specialization {name}: | option {name} before {roll} costs 1 Aura: |     +1D6 to this roll",
    "specialization {name}: | choose Subject from every skill | advantage on Subject",
    "faunus specialization {name}: | toggle dark{n} | advantage on skill using {stat} when dark{n}",
    "harmful status {name}: | lasts until the end of the next round | -{size} to {roll}",
    "specialization {name}: | requires has Brew{earlier} | requires LEVEL >= {least} | reroll 1 on {roll}",
    "specialization {name}: | action rally{n} costs 1 Minor once per episode: |     gain 1D6 + {stat}/2 Aura",
    "negative specialization {name}: | excludes Brew{earlier} | -{size} to {skill}",
    "specialization {name}: | resource Beats{n} max 3 starts 0 | +Beats{n} to {roll} | on hit: gain 1 Beats{n}",
    "weapon specialization {name}: | use 1D8 instead of 1D6 on melee damage | +{stat}/2 to {roll}",
    "specialization {name}: | for allies within Close when Aura > 0: |     +{size} to defense rolls",
    "passive semblance {name}: | on damaged once per round: gain {size} Aura",
    "specialization {name}: | requires LEVEL >= {least} | +1 to {stat}",
    'specialization {name}: | note "Ask the GM what you notice." | immune to Chilled',
)


def rule(n: int, edition: int = 0) -> str:
    text = SHAPES[n % len(SHAPES)].format(
        n=n,
        name=f"Brew{n}",
        earlier=n - n % len(SHAPES),
        size=1 + n % 3 + edition,
        least=1 + (n + edition) % 7,
        skill=_SKILLS[n % len(_SKILLS)],
        stat=_STATS[n % len(_STATS)],
        roll=_ROLLS[n % len(_ROLLS)],
    )
    return text.replace(" | ", "\n    ") + "\n"


def draft(n: int) -> str:
    """A new text for each number, which builds on none of the table's homebrew."""
    return rule(10_000 + n).replace(f"Brew{10_000 + n - (10_000 + n) % len(SHAPES)}\n", "Precise\n")


def write_rules(folder: Path, rules: int, edition: int = 0) -> Path:
    """Each edition changes the numbers of most rules."""
    (folder / "rules").mkdir(parents=True, exist_ok=True)
    for first in range(0, rules, RULES_A_FILE):
        text = "\n".join(rule(n, edition) for n in range(first, first + RULES_A_FILE))
        (folder / "rules" / f"brew{first}.rules").write_text(text)
    return folder


def cast() -> list[str]:
    """The commands that seat everyone. Hero0 is Player0's, and so on. Each has some homebrew, and a pick left."""
    commands = ["new npc Wolf HP=8 Defense=15 Special_Defense=13 Speed=14 Attack=17", f"copy Wolf count={NPCS - 1}"]
    for n in range(CHARACTERS):
        scores = " ".join(f"{stat}={1 + (n + at) % 6}" for at, stat in enumerate(_STATS))
        picks = ("Precise", "Sniper", f"Brew{n * len(SHAPES)}", f"Brew{n * len(SHAPES) + 11}")
        commands += [f"new Hero{n} {scores}", f"assign Hero{n} player=Player{n}"]
        commands += [f"take {each} as Hero{n}" for each in picks]
    return commands
