"""What objects carry for the game. Each module has one piece: its stored form, how it is written, read and checked."""
