"""Characters on their way in and out: importing, exporting and macros."""
