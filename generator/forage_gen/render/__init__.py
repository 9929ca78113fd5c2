"""From a plan to files: their text, and writing them without losing anything."""
