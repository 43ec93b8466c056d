"""The server's bounds. docs/hosting.md lists them for users."""

HELLO_SECONDS = 5
HEARTBEAT_SECONDS = 20
# How long a client may take to read a goodbye, and a page of the events that it missed.
CLOSE_SECONDS = 2
STALL_SECONDS = 20
FRAME_BYTES = 2**20
UNSENT_BYTES = 2**20

CONNECTIONS = 500
# Of those, so many are kept for the GM.
GM_CONNECTIONS = 20
PLAYER_CONNECTIONS = 20
# Connections that have not shown a token, page loads included, and what each may send until it does.
STRANGERS = 300
STRANGER_BYTES = 2**19

# Commands and queries of one player: so many at once, then so many a second.
PLAYER_BURST = 1_000
PLAYER_RATE = 100
# Frames of one connection that were malformed or too fast, likewise.
REFUSED_BURST = 1_000
REFUSED_RATE = 10

# Slow work, such as odds: running in all, running for one sender, and waiting for one sender.
SLOW_RUNNING = 4
SLOW_RUNNING_EACH = 2
SLOW_WAITING_EACH = 32
