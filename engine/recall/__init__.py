"""From a query, through ranking in SQL, to a packet."""
