"""Joining two frames on keys that are written differently."""
