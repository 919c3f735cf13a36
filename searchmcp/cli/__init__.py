"""The terminal commands: translation and wording only."""
