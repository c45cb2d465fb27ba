"""The scene in a browser, as a game gets it."""
