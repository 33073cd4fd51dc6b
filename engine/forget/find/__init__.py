"""Planning a forget, which changes nothing."""
