"""Adding and removing packs with a preview, and writing characters out."""
