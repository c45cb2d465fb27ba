"""Operators. Each reads its properties, calls one function and reports."""
