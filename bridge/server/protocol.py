"""The frames that clients send. Fields that are not known are ignored, so newer clients work with older bridges."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from rulebridge.dsl import limits

VERSION = 1
Id = Annotated[str, Field(min_length=1, max_length=200)]
Player = Annotated[str, Field(min_length=1, max_length=limits.NAME_LENGTH)]
Coordinate = Annotated[float, Field(allow_inf_nan=False, ge=-1e9, le=1e9)]


class Frame(BaseModel):
    model_config = ConfigDict(strict=True)


class Hello(Frame):
    type: Literal["hello"]
    protocol: int
    token: str
    since: Annotated[int, Field(ge=0, le=limits.NUMBER)] | None = None
    # What the GM's screen calls this connection, such as "foundry".
    client: Annotated[str, Field(max_length=100)] | None = None


class Command(Frame):
    type: Literal["command"]
    id: Id
    text: str
    # Set by a relay on the GM's token: the command gets this player's rights and view.
    player: Player | None = None
    visibility: Literal["public", "gm", "blind", "self"] = "public"
    # Where tokens stand, by name, in the game's unit of distance.
    positions: Annotated[dict[str, tuple[Coordinate, Coordinate]], Field(max_length=limits.ENTITIES)] = {}


class Query(Frame):
    """Asks for data. It is not journalled."""

    type: Literal["query"]
    id: Id
    name: str
    args: dict[str, Any] = {}
    player: Player | None = None


INCOMING: TypeAdapter[Hello | Command | Query] = TypeAdapter(
    Annotated[Hello | Command | Query, Field(discriminator="type")]
)
