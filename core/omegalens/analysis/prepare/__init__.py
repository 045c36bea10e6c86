"""From the data as read to the rows that methods see."""
