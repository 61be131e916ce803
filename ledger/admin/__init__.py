from ledger.admin import controls, payouts, policies, records, recovery, reviews

__all__ = ["controls", "payouts", "policies", "records", "recovery", "reviews"]
