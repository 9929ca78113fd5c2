"""Files that list many machines, and the grouping of those that are alike."""
