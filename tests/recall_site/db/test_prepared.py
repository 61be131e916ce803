import pytest
from django.db import transaction

from recall_site.db.prepared import Param, Prepared
from recall_site.models import Tenant


def test_a_compiled_lock_is_refused_outside_a_transaction_even_once_it_has_run(shop):
    locked = Prepared(lambda: Tenant.objects.select_for_update().filter(pk=Param("id")))
    with transaction.atomic():
        assert locked.first(id=shop.tenant.id) == shop.tenant

    with pytest.raises(transaction.TransactionManagementError):
        locked.first(id=shop.tenant.id)
