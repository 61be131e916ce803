"""Runs a `recall` command in the stack's Operator function. It needs only boto3."""

import argparse
import base64
import json
import sys
from getpass import getpass
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

MAX_EVENT_BYTES = 6 * 1024**2  # Lambda's.


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, action="append", default=[], help="send it, to be named without a folder")
    parser.add_argument("--stdin", action="store_true", help="send standard input, or ask for one hidden line")
    parser.add_argument("function", help="the stack's output OperatorFunction")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="what follows `recall`")
    options = parser.parse_args(argv)
    event = {"arguments": options.arguments}
    try:
        event["files"] = {path.name: base64.b64encode(path.read_bytes()).decode() for path in options.file}
        if options.stdin:
            event["stdin"] = getpass("Input: ") if sys.stdin.isatty() else sys.stdin.read()
        result = _invoke(options.function, json.dumps(event))
    except (OSError, BotoCoreError, ClientError) as error:
        sys.exit(str(error))
    sys.stdout.write(result["stdout"])
    sys.stderr.write(result["stderr"])
    return int(result["status"])


def _invoke(function: str, payload: str) -> Any:
    if len(payload) > MAX_EVENT_BYTES:
        sys.exit("Lambda takes files of about 4.5 MB in all. Split them, or run the command from your own machine.")
    # Never again by itself: a second create_key would make a second key.
    client = boto3.client(
        "lambda", config=Config(read_timeout=930, tcp_keepalive=True, retries={"total_max_attempts": 1})
    )
    answer = client.invoke(FunctionName=function, Payload=payload)
    body = answer["Payload"].read().decode()
    if "FunctionError" in answer:
        sys.exit(f"The function failed, and its log may say more: {body}")
    if not isinstance(result := json.loads(body), dict) or "stdout" not in result:
        sys.exit(f"{function} is not the stack's OperatorFunction.")
    return result


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
