"""What office formats share, with OpenDocument, Visio and OneNote."""
