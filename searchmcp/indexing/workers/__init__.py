"""Running the tasks of a pass in other processes, so that a reader that hangs or dies costs one task."""
