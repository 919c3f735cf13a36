"""Which documents a plan matches, and where. It knows nothing of what is collected."""
