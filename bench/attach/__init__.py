"""Attaches again and again to an HTTP server under load, and looks for harm."""
