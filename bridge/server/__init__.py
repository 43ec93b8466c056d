"""The websocket and the static files, on one port."""
