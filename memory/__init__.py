"""The shared memory: an append-only log per tenant, recall, and the gate."""
