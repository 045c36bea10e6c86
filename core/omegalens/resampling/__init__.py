"""Which rows are independent, and every split, fold and subsample that follows from that."""
