"""The frames that the bridge sends. It builds them as plain data, for speed; tests hold that data to these models."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from rulebridge.bridge.server.protocol import Visibility

Amount = int | Annotated[str, Field(pattern=r"^-?\d+/\d+$", description="A number that is not whole.")]
Role = Literal["gm", "player"]


class _Sent(BaseModel):
    # Later releases may add fields.
    model_config = ConfigDict(strict=True, extra="allow")


class Fault(_Sent):
    code: str
    message: str
    hint: str | None = None
    rule: str | None = None
    source: str | None = Field(None, description="File and line.")
    line: int | None = None
    column: int | None = None
    length: int | None = None
    excerpt: str | None = Field(None, description="The line, with carets under the place.")


class Die(_Sent):
    sides: int | Literal["F"]
    face: int
    state: str = Field(description="kept, dropped, rerolled, or joined to the die before it.")
    counts: Amount | None = Field(None, description="What it adds, where that is not its face.")
    exploded: bool = False
    entered: bool = Field(False, description="Typed in, not rolled.")
    seen: bool = Field(False, description="Shown by an earlier result of the same action.")


class Part(_Sent):
    label: str
    value: Amount
    source: str | None
    dice: list[Die] = []
    secret: bool = False


class Skip(_Sent):
    label: str
    why: str
    secret: bool = False


class Try(_Sent):
    """One repetition of a roll with Advantage or Disadvantage."""

    total: Amount
    kept: bool
    dice: list[Die]


class Working(_Sent):
    """Where a value that a roll used came from."""

    name: str
    total: Any
    parts: list[Part]
    skipped: list[Skip]
    secret: bool = False


class Roll(_Sent):
    name: str
    who: str | None
    total: Amount | None = Field(description="Null where the reader may not know it.")
    parts: list[Part]
    skipped: list[Skip]
    workings: list[Working] = []
    advantage: int | None = None
    advantage_from: list[Part] = []
    tries: list[Try] = []
    dice_rules: list[str] = []
    dc: Amount | None = None
    margin: Amount | None = None
    dc_secret: bool = False
    succeeded: bool | None = None
    outcome: str | None = None
    hidden: bool = False


class Question(_Sent):
    id: int
    who: str
    prompt: str
    options: list[str]
    default: str | None
    gm: bool = Field(description="Only the GM may answer.")
    player: str | None = Field(None, description="Who may answer besides the GM. With none, any player may.")
    name: str | None = None
    kind: str | None = None
    most: int | None = Field(None, description="How many options may be picked.")
    details: dict[str, str] = Field({}, description="Words on an option, such as its cost.")


class Change(_Sent):
    who: str | None
    what: str
    before: Any
    after: Any
    secret: bool = False


class Beat(_Sent):
    """One step of the story: a roll, by its index, or a sentence."""

    roll: int | None = None
    text: str | None = None


class Feature(_Sent):
    name: str
    label: str
    kind: str
    pack: str
    status: bool
    stacks: int
    active: bool
    ends: str | None
    choices: dict[str, Any]
    one_for_each: str | None
    notes: list[str]
    unofficial: bool
    placeholder: bool


class Sheet(_Sent):
    name: str
    sort: str
    side: str
    player: str | None
    values: dict[str, Any]
    statuses: dict[str, int]
    features: list[Feature]
    warnings: list[str]


class Undone(_Sent):
    seq: int
    command: str


class View(_Sent):
    """What one reader may see of a command."""

    ok: bool
    text: str = Field(description="All of it, as plain lines.")
    error: Fault | None = None
    seq: int | None = Field(None, description="Its place in the journal.")
    command: str | None = None
    player: str | None = None
    visibility: Visibility = "public"
    actor: str | None = None
    rolls: list[Roll] = []
    story: list[Beat] = []
    changes: list[Change] = []
    skipped: list[Skip] = []
    warnings: list[str] = []
    question: Question | None = None
    closed: int | None = Field(None, description="The question that this settled.")
    stale: bool = Field(False, description="The open action no longer fitted the table, and changed nothing.")
    earlier: list["View"] = Field([], description="Open offers that the command passed first.")
    sheet: Sheet | None = None
    value: Working | None = None
    undone: Undone | None = None
    requested: str | None = Field(None, description="A command that a player asks the GM to send.")
    public: "View | None" = Field(None, description="For the GM: the only view that may enter public chat.")
    whisper: "View | None" = Field(None, description="For the GM: the view to whisper, if the roll is not public.")


class Welcome(_Sent):
    type: Literal["welcome"]
    protocol: int
    role: Role
    player: str | None
    seq: int = Field(description="The journal's last entry.")
    system: str | None
    connection: int


class Result(View):
    type: Literal["result"]
    id: str
    repeat: bool = False


class Event(View):
    type: Literal["event"]
    seq: int
    kind: Literal["open", "done", "stale", "undo", "note"]
    time: float = Field(description="Seconds since 1970.")
    id: str | None = Field(None, description="Only for the connection that sent the command.")
    replayed: bool = False


class Data(_Sent):
    type: Literal["data"]
    id: str
    ok: bool
    data: Any = None
    error: Fault | None = None


class Rules(_Sent):
    type: Literal["rules"]
    ok: bool
    text: str
    diagnostics: list[Fault] = []


class Connection(_Sent):
    id: int
    client: str | None
    role: Role
    player: str | None
    state: Literal["live", "catching_up"]
    connected: float


class Connections(_Sent):
    type: Literal["connections"]
    connections: list[Connection]


class Link(_Sent):
    player: str
    token: str
    link: str


class Links(_Sent):
    type: Literal["links"]
    links: list[Link]
    remote: bool = Field(description="False if the links work on the bridge's computer alone.")


class Heartbeat(_Sent):
    type: Literal["heartbeat"]


class Error(_Sent):
    type: Literal["error"]
    error: Fault


BridgeFrame = Annotated[
    Welcome | Result | Event | Data | Rules | Connections | Links | Heartbeat | Error, Field(discriminator="type")
]
