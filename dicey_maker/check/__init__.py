"""Check: the export's own findings, and the rules that only warn of trouble in a game."""
