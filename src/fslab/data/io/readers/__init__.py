"""One module a file format, and what they share. ``formats.read_file`` is the way in."""
