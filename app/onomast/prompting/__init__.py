"""Profiles, examples and the messages made from them."""
