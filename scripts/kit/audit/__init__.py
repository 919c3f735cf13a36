"""Checks what searchmcp finds against text that is known, after other programs have laid it out."""
