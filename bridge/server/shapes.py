"""The frames that the bridge sends. The protocol's schema and the clients' types are made from these."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from rulebridge.bridge.table.shapes import Logged, View
from rulebridge.dsl.runtime.shapes import Fault

Role = Literal["gm", "player"]


class Welcome(TypedDict):
    type: Literal["welcome"]
    protocol: int
    role: Role
    player: str | None
    seq: int
    """The journal's last entry."""
    system: str | None
    connection: int


class Result(View):
    type: Literal["result"]
    id: str
    repeat: NotRequired[bool]


class Outdated(TypedDict, total=False):
    """The answers that may be different now. Those left out are still true. A list names whose; true is everyone's."""

    snapshot: bool
    sheets: list[str] | bool
    offers: list[str] | bool
    settings: bool
    proposals: bool


class Event(Logged):
    type: Literal["event"]
    id: NotRequired[str]
    """Only for the connection that sent the command, which gets the result first."""
    replayed: NotRequired[bool]
    outdated: NotRequired[Outdated]
    """Without it, any answer may be."""


class Unseen(TypedDict):
    """In place of an event that this player may not see."""

    type: Literal["unseen"]
    seq: int
    outdated: Outdated


class Data(TypedDict):
    type: Literal["data"]
    id: str
    ok: bool
    data: NotRequired[Any]
    """As Queries has it."""
    error: NotRequired[Fault]


class Rules(TypedDict):
    type: Literal["rules"]
    ok: bool
    text: str
    diagnostics: NotRequired[list[Fault]]


class Connection(TypedDict):
    id: int
    client: str | None
    role: Role
    player: str | None
    state: Literal["live", "catching_up"]
    connected: float


class ConnectionList(TypedDict):
    connections: list[Connection]


class Connections(ConnectionList):
    type: Literal["connections"]


class Link(TypedDict):
    player: str
    token: str
    link: str


class LinkList(TypedDict):
    links: list[Link]
    remote: bool
    """False if the links work on the bridge's computer alone."""


class Links(LinkList):
    type: Literal["links"]


class Heartbeat(TypedDict):
    type: Literal["heartbeat"]


class Error(TypedDict):
    type: Literal["error"]
    error: Fault


BridgeFrame = Welcome | Result | Event | Unseen | Data | Rules | Connections | Links | Heartbeat | Error
