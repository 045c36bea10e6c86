"""The playground's pictures and lessons, for the dashboard and as a static site."""
