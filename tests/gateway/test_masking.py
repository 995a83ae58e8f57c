"""Sensitive values are taken out of model requests, which stay whole."""
import gzip
import json
import random
import threading

import pytest

from support.servers import TIMEOUT, read_response

CHAT = "/providers/test/chat"
ODD = 'pa"ss\\wo\nrd é 🙂'
MIB = 1 << 20


@pytest.fixture
def provider(gateway, server):
    gateway.do("configure", accounts=[{"id": "test", "url": f"http://{server.address}/v1", "key": "sk-0123456789"}])
    return server


def hide(gateway, **values):
    gateway.do("secrets", json.dumps(values))


def relay(gateway, provider, body, **headers):
    assert gateway.request(CHAT, "POST", body, **headers).read() == b"hello"
    return provider.seen[-1].body


def send_head(gateway, *fields):
    connection = gateway.connect()
    connection.sendall("\r\n".join([f"POST {CHAT} HTTP/1.1", "Host: gateway", *fields, "", ""]).encode())
    return connection


def dialects(word, text):
    """`word` is wherever the provider needs it as it is, and `text` wherever the model reads it."""
    picture = f"AAAA{word}AAAA"
    schema = {"type": word, "properties": {word: {"enum": [word], "description": text}}, "required": [word]}
    return [
        {"model": word, "reasoning_effort": word, "tool_choice": {"function": {"name": word}},
         "tools": [{"type": word, "function": {"name": word, "description": text, "parameters": schema}}],
         "messages": [
             {"role": word, "content": [{"type": "text", "text": text},
                                        {"image_url": {"url": f"data:image/png;base64,{picture}"}},
                                        {"image_url": {"url": f"https://example.org/?a=1,{text}"}}]},
             {"tool_calls": [{"id": word, "function": {"name": word, "arguments": json.dumps({word: text})}}]},
             {"role": "tool", "tool_call_id": word, "content": text, "unheard_of": text}]},
        {"instructions": text, "input": [{"type": "reasoning", "encrypted_content": picture},
                                         {"call_id": word, "output": text}]},
        {"system": [{"text": text}], "messages": [{"content": [
            {"type": "thinking", "thinking": word, "signature": picture},
            {"type": "tool_use", "id": word, "name": word, "input": {"name": text, "id": [text]}},
            {"source": {"type": "base64", "media_type": word, "data": picture}},
            {"source": {"type": "text", "data": text}}]}]},
        {"contents": [{"parts": [{"functionCall": {"name": word, "args": {"data": text}}, "thoughtSignature": picture},
                                 {"functionResponse": {"name": word, "response": {"content": text}}},
                                 {"inlineData": {"mimeType": word, "data": picture}}]}]},
    ]


def test_only_what_the_model_reads_is_masked(gateway, provider):
    hide(gateway, WORD="user")
    for sent, expected in zip(dialects("user", "a user"), dialects("user", "a [secret:WORD]")):
        assert json.loads(relay(gateway, provider, json.dumps(sent).encode())) == expected


def test_syntax_and_numbers_are_left_alone(gateway, provider):
    hide(gateway, PORT="3000", SYNTAX='": "', ON="true")
    call = json.dumps({"timeout": 3000, "command": "serve 3000"})
    sent = {"max_tokens": 3000, "stream": True, "arguments": call, "content": 'true, ON=true, ": "'}
    assert json.loads(relay(gateway, provider, json.dumps(sent).encode())) == {
        **sent, "arguments": call.replace("serve 3000", "serve [secret:PORT]"),
        "content": "true, ON=[secret:ON], [secret:SYNTAX]"}


def test_any_spelling_is_masked_however_the_body_is_cut(gateway, provider):
    def request(value, ascii):
        printed = json.dumps({"key": value}, ensure_ascii=ascii)
        return {"content": [value, printed, json.dumps(printed)],
                "arguments": json.dumps({"content": [value, printed]})}

    hide(gateway, ODD=ODD)
    draw = random.Random(1)
    for _ in range(20):
        ascii = draw.random() < 0.5
        body = json.dumps(request(ODD, ascii), ensure_ascii=draw.random() < 0.5).encode()
        connection = send_head(gateway, "Transfer-Encoding: chunked")
        while body:
            size = draw.randint(1, 9)
            connection.sendall(b"%x\r\n%s\r\n" % (len(body[:size]), body[:size]))
            body = body[size:]
        connection.sendall(b"0\r\n\r\n")
        assert read_response(connection).read() == b"hello"
        assert json.loads(provider.seen[-1].body) == request("[secret:ODD]", ascii)
        assert provider.seen[-1].headers["Transfer-Encoding"] is None


def test_a_body_that_is_not_json_is_masked_as_text(gateway, provider):
    hide(gateway, PIN="123456", TOKEN="hunter2")
    assert relay(gateway, provider, b"123456") == b"[secret:PIN]"
    assert relay(gateway, provider, b"[hunter2, 123456]") == b"[[secret:TOKEN], [secret:PIN]]"
    assert relay(gateway, provider, b'{"a": "hunter2') == b'{"a": "[secret:TOKEN]'
    assert relay(gateway, provider, b"") == b""


def test_a_long_body_is_passed_on_before_it_ends(gateway, provider):
    hide(gateway, TOKEN="hunter2")
    begun = threading.Event()
    provider.RequestHandlerClass = type("Handler", (provider.RequestHandlerClass,), {
        "do_POST": lambda request: (begun.set(), request.serve())})
    body = json.dumps({"content": "some hunter2 " * (MIB // 4)}).encode()
    connection = send_head(gateway, f"Content-Length: {len(body)}")
    connection.sendall(body[:2 * MIB])
    assert begun.wait(TIMEOUT)
    connection.sendall(body[2 * MIB:])
    assert read_response(connection).read() == b"hello"
    assert provider.seen[0].body == body.replace(b"hunter2", b"[secret:TOKEN]")
    assert provider.seen[0].headers["Content-Length"] is None


def test_a_client_that_waits_for_100_continue_gets_it(gateway, provider):
    hide(gateway, TOKEN="hunter2")
    connection = send_head(gateway, "Content-Length: 11", "Expect: 100-continue")
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    connection.sendall(b'["hunter2"]')
    assert read_response(connection).read() == b"hello"
    assert provider.seen[0].body == b'["[secret:TOKEN]"]'


def test_without_sensitive_values_the_body_is_untouched(gateway, provider):
    hide(gateway)
    body = b'["\\u00e9' + b"x" * 2 * MIB + b'"]'
    assert relay(gateway, provider, body) == body
    assert provider.seen[0].headers["Content-Length"] == str(len(body))
    assert gzip.decompress(relay(gateway, provider, gzip.compress(b"{}"), Content_Encoding="gzip")) == b"{}"


def test_nothing_is_sent_that_cannot_be_masked(gateway, provider):
    hide(gateway, TOKEN="hunter2")
    response = gateway.request(CHAT, "POST", gzip.compress(b'["hunter2"]'), Content_Encoding="gzip")
    assert response.status == 415 and "compressed" in json.load(response)["error"]["message"]

    gateway.do("secrets", "The keyring is locked.")
    response = gateway.request(CHAT, "POST", b'["hunter2"]')
    assert response.status == 424 and json.load(response)["error"]["message"].endswith("hide. The keyring is locked.")
    assert not provider.seen
