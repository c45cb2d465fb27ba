"""What is kept to be placed again: prefabs, maps and the clipboard."""
