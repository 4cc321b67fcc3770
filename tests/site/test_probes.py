"""Load balancers and Prometheus call a node by its own address, past the proxy."""

import httpx


def test_a_node_answers_probes_by_any_name_and_without_tls(site):
    site.environment["INTERLOCK_URL"] = "https://flows.example"
    site.serve("--no-worker")
    token = {"Authorization": f"Bearer {site.accounts['viewer']['token']}"}
    with httpx.Client(base_url=site.url, timeout=60, trust_env=False) as client:

        def status(path, **headers):
            return client.get(path, headers={"Host": "node-7.internal:8000", **headers}).status_code

        assert status("/healthz") == 200
        for path in ("/metrics", "/api/v1/metrics/"):
            assert (status(path), status(path, **token)) == (401, 200)
        for path in ("/accounts/login/", "/api/v1/instances/", "/healthz/", "/metrics/x"):
            assert (status(path, **token), status(path, Host="flows.example")) == (400, 301)
