"""The image's health check. It uses http.client, which ignores the container's proxy settings."""

import os
import sys
from http.client import HTTPConnection

connection = HTTPConnection("127.0.0.1", int(os.environ["FOLKGRAPH_SERVE_PORT"]), timeout=5)
connection.request("GET", "/healthz")
sys.exit(connection.getresponse().status != 200)
