from ledger.models.decisions import Decision, Refund, Review
from ledger.models.orders import ExternalRefund, Order, OrderLine
from ledger.models.policies import Controls, Policy

__all__ = ["Controls", "Decision", "ExternalRefund", "Order", "OrderLine", "Policy", "Refund", "Review"]
