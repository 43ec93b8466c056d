from tests.bridge.queries.conftest import ask, play, table

__all__ = ["ask", "play", "table"]
