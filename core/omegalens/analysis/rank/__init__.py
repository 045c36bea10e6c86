"""The attributes and bands that a mapping depends on."""
