import json
import subprocess

import pytest

from tests.harness.loopback import Loopback
from tests.harness.processes import ROOT
from tests.harness.shop import ANN

PYTHON = ROOT / ".venv/examples/bin/python"


class ScriptedModel(Loopback):
    """Chat Completions, from a generator that yields (tool, arguments) and is sent each result.

    What the generator returns is the reply, and None is a failure. It is also the agent's proxy for every other
    host, so an upload of traces would end here, in `strays`.
    """

    def __init__(self, script):
        super().__init__()
        self.script, self.requests, self.strays = script, [], []
        self.server.RequestHandlerClass.do_CONNECT = self.server.RequestHandlerClass.do_POST

    def answer(self, method, path, headers, body):
        if path != "/v1/chat/completions":
            self.strays.append(path)
            return 403, b""
        self.requests.append(request := json.loads(body))
        last = request["messages"][-1]
        try:
            name, arguments = self.script.send(last["content"] if last["role"] == "tool" else None)
        except StopIteration as end:
            if end.value is None:
                return 400, {"error": {"message": "A scripted failure."}}
            return self.completion({"content": end.value}, "stop")
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"call-{self.server.server_port}-{len(self.requests)}", "type": "function", "function": function}
        return self.completion({"content": None, "tool_calls": [call]}, "tool_calls")

    def completion(self, message, reason):
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": reason}
        body = {"id": f"answer-{len(self.requests)}", "object": "chat.completion", "created": 1, "model": "scripted"}
        return 200, body | {"choices": [choice]}, {"Content-Type": "application/json"}


@pytest.fixture
def run_agent(server, tmp_path):
    """Runs an example as its users do, with none of this shell's keys or tracing settings."""
    if not PYTHON.exists():
        pytest.skip("scripts/test has not installed the examples' frameworks")

    def run(example, api, script, message_id="m1"):
        with ScriptedModel(script) as model:
            environment = {
                "HOME": str(tmp_path),
                "RECALL_URL": server.url,
                "RECALL_KEY": api.key,
                "AGENT": api.key,  # The guide sets it, and Pydantic AI then behaves as it does on a terminal.
                "MODEL": "scripted",
                "OPENAI_API_KEY": "dummy",
                "OPENAI_BASE_URL": f"{model.url}/v1",
                "HTTP_PROXY": model.url,
                "HTTPS_PROXY": model.url,
                "NO_PROXY": "127.0.0.1",
            }
            command = [PYTHON, ROOT / "examples" / example, ANN, message_id, "It arrived broken"]
            done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        assert model.strays == []
        return done, model.requests

    return run
