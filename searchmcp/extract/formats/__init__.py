"""One module a format family. Each has `read(source)`; none knows of the driver."""
