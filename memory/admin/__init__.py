from memory.admin import conflicts, memories, trust

__all__ = ["conflicts", "memories", "trust"]
