"""One module a file format, each with `read`, and with `write` if a network can be exported to it."""
