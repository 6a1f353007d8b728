"""Serves a stdio server over HTTP on loopback, and writes down the headers that it gets.

Usage: python bridge.py PORT FILE COMMAND...
"""

import json
import queue
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

child = subprocess.Popen(sys.argv[3:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
waiting = {}


def read():
    for line in child.stdout:
        message = json.loads(line)
        if "method" not in message and message["id"] in waiting:
            waiting.pop(message["id"]).put(line)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        with open(sys.argv[2], "a") as file:
            print(json.dumps({name.lower(): value for name, value in self.headers.items()}), file=file)
        message = json.loads(body)
        is_request = "id" in message and "method" in message
        answer = waiting.setdefault(message["id"], queue.SimpleQueue()) if is_request else None
        child.stdin.write(body.replace(b"\n", b" ") + b"\n")
        data = answer.get() if answer else b""
        self.send_response(int(self.headers.get("x-test-status", 200 if answer else 202)))
        if message.get("method") == "initialize":
            self.send_header("mcp-session-id", f"session-{message['id']}")
        self.send_header("www-authenticate", "Bearer realm=test")
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.send_error(405)

    do_DELETE = do_GET

    def log_message(self, *_):
        pass


threading.Thread(target=read, daemon=True).start()
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
