"""Play: requests, commands, questions, and what each reader sees of them."""
