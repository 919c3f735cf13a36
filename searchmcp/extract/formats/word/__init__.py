"""Word processors: DOCX, DOC and RTF."""
