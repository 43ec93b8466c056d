"""What a table keeps on disk: its folder, journal, backups and last good rules."""
