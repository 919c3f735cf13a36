"""Which file is an index, and what this process holds for each open one."""
