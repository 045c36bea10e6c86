"""Matrix LVQ1."""
