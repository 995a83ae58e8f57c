"""What the gateway passes to a host whose requests it reads: a package source, or a host with a token."""
import base64
import gzip
import json
import ssl
import subprocess

import pytest

from support import authority
from support.gateway import OFFLINE, ONCE, OPEN
from support.registry import tls_context
from support.servers import Server, read_response, read_to_end, send_request, upstream_proxy

SOURCE, PRIVATE = "source.test", "private.test"
TOKEN = "tok_0123456789abcdefghij"
AUDIT = "/-/npm/v1/security/advisories/bulk"
JSON = {"Content_Type": "application/json"}


@pytest.fixture(scope="module")
def context(shared_world):
    return tls_context(shared_world.root, SOURCE, PRIVATE, "far.invalid", "127.0.0.2")


@pytest.fixture
def server(context):
    with Server(tls=context, keeps_alive=True) as made:
        yield made


class Client:
    """A program inside, which trusts only the sandbox's authority, and is strict about certificates."""

    def __init__(self, world, gateway, host, port):
        self.gateway, self.host, self.name = gateway, host, f"{host}:{port}"
        self.authority = world.state / "authorities/driver.pem"

    def connect(self):
        tunnel = self.gateway.tunnel(self.name)
        context = ssl.create_default_context(cafile=self.authority)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        self.gateway.connections.append(context.wrap_socket(tunnel, server_hostname=self.host))
        return self.gateway.connections[-1]

    def request(self, target="/", method="GET", body=b"", connection=None, **headers):
        sent = send_request(connection or self.connect(), target, method, body, **{"Host": self.name, **headers})
        return read_response(sent, method)

    def give_token(self, path="", **settings):
        self.gateway.do("token", TOKEN, token={"address": self.name + path, **settings})


@pytest.fixture
def source(world, gateway, server):
    gateway.allow(server.address)
    gateway.do("source", SOURCE)
    return Client(world, gateway, SOURCE, server.port)


@pytest.fixture
def private(world, gateway, server):
    """No rule allows it, or its address."""
    client = Client(world, gateway, PRIVATE, server.port)
    client.give_token()
    return client


def test_downloads_share_connections_and_carry_no_credentials(source, server):
    connection = source.connect()
    for method, body in ("GET", b"hello"), ("HEAD", b""), ("GET", b"hello"):
        assert source.request("/a%2Fb?c", method, connection=connection, Range="bytes=0-", Authorization="mine",
                              Cookie="mine", X_NuGet_ApiKey="mine").read() == body
    assert source.request().read() == b"hello"
    assert len({request.client_address for request in server.seen}) == 1
    first = server.seen[0]
    assert (first.path, first.headers["Range"]) == ("/a%2Fb?c", "bytes=0-") and "mine" not in str(first.headers)

    server.respond = lambda request: request.reply(b"", 401)
    assert "give Skerry a token" in source.request(Authorization="mine").reason


def test_connection_that_the_host_has_dropped_is_replaced(source, server):
    def drop_second(request):
        if len(server.seen) == 2:
            request.connection.shutdown(2)
        else:
            request.reply()
    server.respond = drop_second
    assert [source.request().read() for _ in range(2)] == [b"hello"] * 2 and len(server.seen) == 3


def test_large_download_arrives_whole(source, server):
    content = bytes(range(256)) * 40_000
    server.respond = lambda request: request.reply(content)
    assert source.request().read() == content
    assert read_to_end(send_request(source.connect(), "/", Host=source.name, Connection="close")).endswith(content)


def test_anything_else_is_refused_until_the_user_allows_it(gateway, source, server):
    for arguments, headers in [
            (("/tiny", "PUT", bytes(3 << 20)), {}), (("/legacy/", "POST", b"data"), {}), (("/", "DELETE"), {}),
            (("/", "GET", b"data"), {}), (("/",), {"Transfer_Encoding": "chunked"}),
            (("/",), {"X_HTTP_Method_Override": "PUT"}), (("/",), {"Connection": "Upgrade", "Upgrade": "websocket"}),
            ((AUDIT, "POST", b"data"), JSON)]:
        response = source.request(*arguments, **headers)
        assert response.status == 403 and "downloads only" in response.reason and b"Network tab" in response.read()
    assert "at most 4" in source.request(AUDIT, "POST", b"{" + b" " * (5 << 20) + b"}", **JSON).reason
    assert source.request(Host="other.test").status == source.request("https://other.test/").status == 421
    for connection in source.connect(), gateway.tunnel(source.name):
        connection.sendall(b"SSH-2.0-OpenSSH\r\n")
        assert read_response(connection).status == 400
    assert "downloads only" in gateway.request(source.name, "CONNECT", User_Agent="skerry-tunnel").reason
    assert not server.seen

    kept = source.connect()
    assert source.request(connection=kept).read() == b"hello"
    assert gateway.visit(source.name)["verdict-label"] == "Upload refused"

    gateway.allow(SOURCE)
    assert source.request("/tiny", "PUT", b"data", connection=kept).read() == b"hello"
    unread = ssl.create_default_context().wrap_socket(gateway.tunnel(source.name), server_hostname=SOURCE)
    assert source.request("/tiny", "PUT", b"data", connection=unread).read() == b"hello"
    assert gateway.visit(source.name)["verdict-label"] == "Allowed"

    gateway.do("remove", SOURCE)
    assert read_to_end(unread) == read_to_end(kept) == b""

    gateway.do("answer-visit", source.name, number=ONCE)
    unread = ssl.create_default_context().wrap_socket(gateway.tunnel(source.name), server_hostname=SOURCE)
    assert source.request("/tiny", "PUT", b"data", connection=unread).read() == b"hello"


def test_audit_passes_however_it_is_framed(source, server):
    body = gzip.compress(b'{"tiny": ["1.0.0"]}')
    assert source.request(AUDIT, "POST", body, Content_Encoding="gzip", **JSON).status == 200
    connection = send_request(source.connect(), AUDIT, "POST", Host=source.name, Transfer_Encoding="chunked",
                              Expect="100-continue", **JSON)
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    connection.sendall(b"1\r\n{\r\n1\r\n}\r\n0\r\n\r\n")
    assert read_response(connection).status == 200
    assert [request.body for request in server.seen] == [body, b"{}"]


def test_plain_http_is_for_downloads_too(gateway):
    with Server(keeps_alive=True) as plain:
        name = f"{SOURCE}:{plain.port}"
        gateway.allow(plain.address)
        gateway.do("source", SOURCE)
        assert gateway.request(f"http://{name}/").read() == b"hello"
        assert read_response(send_request(gateway.tunnel(name), "/", Host=name)).read() == b"hello"
        assert gateway.request(f"http://{name}/", "PUT", b"data").status == 403
        assert read_response(send_request(gateway.tunnel(name), "/", "PUT", b"data", Host=name)).status == 403
        assert [request.command for request in plain.seen] == ["GET", "GET"]


def test_denying_cuts_the_connection(gateway, source):
    connection = source.connect()
    assert source.request(connection=connection).read() == b"hello"
    gateway.do("deny", SOURCE)
    assert read_to_end(connection) == b""


def test_wrong_certificate_gets_nothing(world, gateway):
    stranger = authority.make(world.root, "Stranger")
    for context in (tls_context(world.root, "other.test", "127.0.0.2"),
                    tls_context(world.root, PRIVATE, authority=stranger)):
        with Server(tls=context) as server:
            client = Client(world, gateway, PRIVATE, server.port)
            client.give_token()
            response = client.request()
            assert response.status == 502 and "its certificate" in response.reason and not server.seen


def test_through_the_users_proxy(world, gateway, server):
    with upstream_proxy(server) as proxy:
        gateway.do("setenv", "https_proxy", value=proxy.address)
        gateway.do("source", "far.invalid")
        client = Client(world, gateway, "far.invalid", 443)
        assert [client.request().read() for _ in range(3)] == [b"hello"] * 3
        assert [request.path for request in proxy.seen] == ["far.invalid:443"]


def test_certificates_suit_addresses_and_other_clocks(world, gateway, server):
    client = Client(world, gateway, "127.0.0.2", server.port)
    client.give_token()
    connection = client.connect()
    assert client.request(connection=connection).read() == b"hello"
    assert ("DNS", "localhost") in connection.getpeercert()["subjectAltName"], "the name that npm checks for"
    assert client.authority.stat().st_mode & 0o777 == 0o600

    issued = ssl.DER_cert_to_PEM_cert(connection.getpeercert(True)).encode()
    for time in "1000000000", "4000000000":
        subprocess.run(["openssl", "verify", "-x509_strict", "-purpose", "sslserver", "-attime", time, "-CAfile",
                        client.authority], input=issued, check=True, capture_output=True)
    assert subprocess.run(["openssl", "verify"], input=issued, capture_output=True).returncode != 0


def basic(user):
    return "Basic " + base64.b64encode(f"{user}:{TOKEN}".encode()).decode()


def test_token_is_added_in_the_clients_form(private, server):
    for target, agent, expected in [("/tiny", "npm/11", f"Bearer {TOKEN}"), ("/config.json", "cargo/1.85.0", TOKEN),
                                    ("/simple/tiny/", "pip/25.1 {}", basic("__token__"))]:
        assert private.request(target, User_Agent=agent, Authorization="placeholder").status == 200
        assert server.seen[-1].headers.get_all("Authorization") == [expected]


def test_token_stays_with_its_path_and_out_of_replies(world, gateway, server):
    def echo(request):
        given = request.headers["Authorization"] or ""
        request.reply(f"{given} {TOKEN if given else ''}".encode(), 302, Location="/public", X_Seen=given,
                      Set_Cookie="session=1")
    server.respond = echo
    client = Client(world, gateway, PRIVATE, server.port)
    client.give_token("/team", user="me")

    response = client.request("/team/file", Accept_Encoding="gzip")
    assert response.read() == masked(basic("me")) + b" " + b"*" * len(TOKEN)
    assert response.headers["X-Seen"].encode() == masked(basic("me")) and response.headers["Set-Cookie"] is None
    assert [(each.headers["Authorization"], each.headers["Accept-Encoding"]) for each in server.seen] == \
        [(basic("me"), "identity")]

    for target in "/public", "/teammate", "/team/../public":
        assert client.request(target).status == 302 and server.seen[-1].headers["Authorization"] is None
    assert client.request("/public", "PUT", b"data").status == 403

    server.respond = lambda request: request.reply(gzip.compress(TOKEN.encode()), Content_Encoding="gzip")
    assert client.request("/team").status == 502
    server.respond = lambda request: request.reply(b"", 401)
    assert "did not accept the token" in client.request("/team").reason

    server.seen.clear()
    for response in (gateway.request(f"http://{client.name}/team"),
                     read_response(send_request(gateway.tunnel(client.name), "/team", Host=client.name))):
        assert response.status == 403 and "only over HTTPS" in response.reason
    assert not server.seen


def masked(header):
    scheme, credentials = header.split()
    return f"{scheme} {'*' * len(credentials)}".encode()


def test_token_is_read_only_unless_the_user_says_otherwise(gateway, private, server):
    def graphql(document):
        return private.request("/graphql", "POST", json.dumps({"query": document}).encode(), **JSON)

    gateway.allow(PRIVATE)
    for response in private.request("/tiny", "PUT", b"data"), graphql("mutation { deleteRepository }"):
        assert response.status == 403 and "is read-only" in response.reason
    assert not server.seen
    assert graphql("{ viewer { login } }").status == 200

    private.give_token(readOnly=False)
    assert private.request("/tiny", "PUT", b"data").status == 200
    assert (server.seen[-1].body, server.seen[-1].headers["Authorization"]) == (b"data", f"Bearer {TOKEN}")
    assert "could bring credentials" in private.request("/-/npm/v1/tokens", "POST", b"{}").reason


def test_token_comes_and_goes_on_open_connections(world, gateway, server):
    client = Client(world, gateway, PRIVATE, server.port)
    gateway.allow(PRIVATE, server.address)
    unread = ssl.create_default_context().wrap_socket(gateway.tunnel(client.name), server_hostname=PRIVATE)
    assert client.request(connection=unread).read() == b"hello"
    client.give_token()
    assert read_to_end(unread) == b""

    gateway.do("remove", PRIVATE)
    connection = client.connect()
    assert client.request(connection=connection).read() == b"hello"
    gateway.do("untoken", client.name)
    assert read_to_end(connection) == b""


def test_token_in_other_modes(gateway, private, server):
    gateway.do("configure", mode=OPEN)
    assert private.request().status == 200 and server.seen[0].headers["Authorization"] == f"Bearer {TOKEN}"
    assert private.request("/tiny", "PUT", b"data").status == 403
    assert "private address" in gateway.request(f"other.test:{server.port}", "CONNECT").reason

    gateway.do("configure", mode=OFFLINE)
    assert b"offline" in gateway.request(private.name, "CONNECT").read()
