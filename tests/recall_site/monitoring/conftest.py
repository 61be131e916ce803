import pytest
from prometheus_client.parser import text_string_to_metric_families


@pytest.fixture
def samples():
    """A scrape's values, by name and then the labels' values in the order of their names."""

    def read(response):
        assert response.status_code == 200
        found = (one for family in text_string_to_metric_families(response.text) for one in family.samples)
        return {(one.name, *(value for _, value in sorted(one.labels.items()))): one.value for one in found}

    return read
