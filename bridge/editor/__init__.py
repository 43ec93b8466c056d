"""Help for whoever is typing: the language server for rule files, and the table's console."""
