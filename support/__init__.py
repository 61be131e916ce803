"""What spans the ledger and the memory: verification, health and the demo."""
