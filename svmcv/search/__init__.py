"""Searching for a setting: the space, the strategies, and the journal of finished cells."""
