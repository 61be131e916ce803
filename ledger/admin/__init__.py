from ledger.admin import records, reviews

__all__ = ["records", "reviews"]
