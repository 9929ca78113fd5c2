"""The compatibility engine. It is handed its catalog and touches no file, clock or environment."""
