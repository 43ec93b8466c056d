"""A checked formula in the notation of Roll20 or Foundry, for macros that need no bridge."""
