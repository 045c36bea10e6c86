"""Linear mappings fitted by methods other than LVQ."""
