"""Compares two configs key by key. Each key says what a change to it means, and one that says nothing is unsafe."""
