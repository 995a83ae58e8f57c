"""Makes each request to the scripted model cost a dollar, and gives a test room for a number of them."""

PRICE = {"provider": "test", "model": "scripted", "input": 10_000, "output": 0}


def usage(api, sandbox="shop"):
    return api.call("GET", f"/sandboxes/{sandbox}/usage")


def allow(api, requests, sandbox="shop"):
    """Returns the limit that leaves room for that many."""
    limit = usage(api, sandbox)["dollars"] + requests
    api.edit(sandbox, budget={"dollarsPerDay": limit})
    return limit


def new_session(api, sandbox="shop"):
    """With a title, so that the agent does not ask the model for one."""
    return api.call("POST", f"/sandboxes/{sandbox}/sessions", {"title": "work"}, status=201)["id"]
