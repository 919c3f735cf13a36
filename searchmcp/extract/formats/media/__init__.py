"""Pictures, sound, video and other files that are not mainly text."""
