"""Opening and scaling any photo that a desk may hold, and the facts that come listed with it."""
