"""Settings, tenants, keys, customers and the transaction machinery that the other apps stand on."""
