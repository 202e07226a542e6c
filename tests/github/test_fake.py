import pytest
import requests

from tests.github.fake import PREFIX


@pytest.mark.parametrize(
    ("path", "body"), [("statuses/abc", {"state": "green"}), ("issues/7/comments", {}), ("nowhere", {})]
)
def test_the_fake_notices_a_request_that_githubs_description_forbids(hub, path, body):
    requests.post(f"{hub.api.url}{PREFIX}/repos/acme/shop/{path}", json=body, timeout=60)
    assert hub.api.invalid_requests
    hub.api.invalid_requests.clear()
