"""What takes each build to its machines."""
