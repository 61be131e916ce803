from ledger.admin import controls, payouts, records, reviews

__all__ = ["controls", "payouts", "records", "reviews"]
