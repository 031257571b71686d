"""What the commands that are written in Python share. Nothing here needs the compiled module."""
