"""Checking quotations: `locating` finds where one may stand, `comparing` says how it differs from the text there."""
