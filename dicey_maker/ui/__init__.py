"""Operators, panels and the viewport tool: they gather input, call one function and report."""
