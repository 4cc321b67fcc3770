import pytest
from lxml import etree


@pytest.fixture(scope="session")
def assert_valid(corpus):
    """Checks XML against the standard's schema."""
    schema = etree.XMLSchema(etree.parse(corpus / "xsd" / "BPMN20.xsd"))
    return lambda xml: schema.assertValid(etree.fromstring(xml.encode()))
