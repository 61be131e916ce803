"""How the apps above hear from this one, which may not import them."""

from django.dispatch import Signal

# Sent inside the transaction, with `tenant`, so that each app can add the rows it keeps per tenant.
tenant_created = Signal()
# Sent once by `recall serve`, in the process that supervises the workers.
server_starting = Signal()
