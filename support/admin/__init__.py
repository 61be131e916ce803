from support.admin import conflicts, conversations, customers, evidence, handovers, research, setup

__all__ = ["conflicts", "conversations", "customers", "evidence", "handovers", "research", "setup"]
