"""The REST API, the event socket and the metrics."""
