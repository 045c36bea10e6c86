"""Matrix LVQ1: Biehl's heuristic rule, which updates the winner sample by sample."""
