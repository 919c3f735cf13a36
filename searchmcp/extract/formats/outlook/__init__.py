"""Outlook's items and mailboxes."""
