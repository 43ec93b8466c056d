"""Everything that touches the world: files, the journal, sockets and the terminal."""
