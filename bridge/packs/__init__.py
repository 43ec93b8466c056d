"""Finding, adding and pinning rule files."""
