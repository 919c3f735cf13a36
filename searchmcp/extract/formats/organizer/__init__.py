"""Calendars, contact cards and notebooks."""
