"""Orders, policies, decisions and refunds: the part of Recall that moves money."""
