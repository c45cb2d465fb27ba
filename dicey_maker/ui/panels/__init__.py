"""The Dicey tab of the sidebar."""
