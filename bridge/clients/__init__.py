"""Browser code, served or exported as it stands."""
