"""The frozen records that every part shares."""
