"""From shader nodes to glTF materials."""
