"""The health check of an exported container. Its arguments are vLLM's port, and `http`, `https` or `tcp`.

vLLM's /health needs no API key, and has status 503 once the engine has died. http.client goes past any proxy that the
container's variables name. `tcp` is for a server that demands a client's certificate: vLLM listens only once it is up.
"""

import http.client
import ssl
import sys

HOST = "127.0.0.1"


def check(port: int, scheme: str) -> None:
    connection = http.client.HTTPConnection(HOST, port)
    if scheme == "https":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False  # the certificate names the machine, and not its loopback
        context.verify_mode = ssl.CERT_NONE
        connection = http.client.HTTPSConnection(HOST, port, context=context)
    connection.connect()
    if scheme != "tcp":
        connection.request("GET", "/health")
        status = connection.getresponse().status
        if status >= 500:  # a refusal by the user's own middleware is an answer
            sys.exit(f"vLLM's /health has status {status}.")


if __name__ == "__main__":
    try:
        check(int(sys.argv[1]), sys.argv[2])
    except (OSError, http.client.HTTPException) as error:
        sys.exit(f"vLLM does not answer: {error}. See `docker compose logs`.")
