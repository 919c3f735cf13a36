"""Plain text and its close kin."""
