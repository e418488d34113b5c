"""A GitHub on loopback: the REST API, held to GitHub's OpenAPI description, and git over HTTP."""

import base64
import copy
import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import jsonschema

TOKEN = "ghs_test-token-0123456789"
BOT = "github-actions[bot]"
REPOSITORY = "octo/project"
NUMBER = 7

_REPO = "/repos/{owner}/{repo}"
_ROUTES = {
    ("GET", "/user"): "user",
    ("GET", f"{_REPO}/pulls"): "list_pulls",
    ("GET", f"{_REPO}/pulls/{{pull_number}}"): "get_pull",
    ("GET", f"{_REPO}/commits/{{commit_sha}}/pulls"): "commit_pulls",
    ("GET", f"{_REPO}/issues/{{issue_number}}/comments"): "list_comments",
    ("POST", f"{_REPO}/issues/{{issue_number}}/comments"): "create_comment",
    ("PATCH", f"{_REPO}/issues/comments/{{comment_id}}"): "update_comment",
    ("GET", f"{_REPO}/issues/{{issue_number}}/events"): "list_events",
    ("POST", f"{_REPO}/issues/{{issue_number}}/labels"): "add_labels",
    ("DELETE", f"{_REPO}/issues/{{issue_number}}/labels/{{name}}"): "remove_label",
}


class Description:
    """GitHub's OpenAPI description."""

    def __init__(self, content):
        self.document = json.loads(content, object_hook=self._nullable)

    @staticmethod
    def _nullable(schema):
        """OpenAPI 3.0's `nullable`, as JSON Schema says it."""
        return {"anyOf": [{"type": "null"}, schema | {"nullable": None}]} if schema.get("nullable") is True else schema

    def resolved(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self.document["components"][kind][name]

    def example(self, name):
        return copy.deepcopy(self.document["components"]["examples"][name]["value"])

    def validate(self, value, schema):
        jsonschema.Draft4Validator({"allOf": [schema], "components": self.document["components"]}).validate(value)

    def check_request(self, method, template, values, body):
        operation = self.document["paths"][template][method.lower()]
        declared = {entry["name"]: entry["schema"] for entry in map(self.resolved, operation.get("parameters", ()))}
        for name, value in values.items():
            self.validate(int(value) if declared[name].get("type") == "integer" else value, declared[name])
        if "requestBody" in operation:
            self.validate(body, operation["requestBody"]["content"]["application/json"]["schema"])
        else:
            assert body is None

    def check_reply(self, method, template, status, body):
        if status >= 400:  # rate limits and server errors are described once, not for each operation
            return self.validate(body, {"$ref": "#/components/schemas/basic-error"})
        reply = self.resolved(self.document["paths"][template][method.lower()]["responses"][str(status)])
        return self.validate(body, reply["content"]["application/json"]["schema"])


class GitHubServer(ThreadingHTTPServer):
    def __init__(self, description, repo):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.description, self.repo = description, repo
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.api_url = f"{self.url}/api/v3"
        self.identity = BOT
        self.pull = description.example("pull-request") | {"number": NUMBER, "labels": [], "body": None}
        self.pull["requested_teams"] = []  # the example lacks fields that the schema requires
        self.pull |= {"user": self.account("contributor"), "author_association": "CONTRIBUTOR", "draft": False}
        self.comments, self.events, self.requests, self.violations = [], [], [], []
        self.faults = {}
        """For a route's name, the (status, headers, takes effect) of its next replies."""
        self.after_request = lambda name: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def account(self, login):
        kind = "Bot" if login.endswith("[bot]") or login == "Copilot" else "User"
        return self.description.example("issue-comment")["user"] | {"login": login, "type": kind}

    def propose(self, base, head):
        self.pull["base"] |= {"sha": base, "ref": "main"}
        self.pull["head"] |= {"sha": head, "ref": "feature"}
        self.pull["commits"] = int(self.repo.git("rev-list", "--count", head, "^main"))

    def add_comment(self, login, body):
        fields = {"id": len(self.comments) + 1, "user": self.account(login), "body": body}
        self.comments.append(self.description.example("issue-comment") | fields)
        return self.comments[-1]

    def set_label(self, login, name, present=True):
        label = self.description.example("label") | {"name": name}
        self.pull["labels"] = [old for old in self.pull["labels"] if old["name"] != name] + [label] * present
        self.events.append(
            {"id": len(self.events), "node_id": "", "url": "", "commit_id": None, "commit_url": None, "created_at": ""}
            | {"event": "labeled" if present else "unlabeled", "actor": self.account(login)}
            | {"label": {"name": name, "color": "ededed"}, "performed_via_github_app": None}
        )

    @property
    def labels(self):
        return {label["name"] for label in self.pull["labels"]}

    @property
    def reports(self):
        return [comment["body"] for comment in self.comments if comment["user"]["login"] == self.identity]

    def user(self, values, body):
        if self.identity.endswith("[bot]"):
            return 403, {"message": "Resource not accessible by integration"}
        example = self.description.example("public-user-default-response")
        return 200, example | {"login": self.identity}

    def get_pull(self, values, body):
        return (200, self.pull) if int(values["pull_number"]) == NUMBER else (404, {"message": "Not Found"})

    def list_pulls(self, values, body):
        return 200, [self.pull] * (values["head"] == "contributor:feature")

    def commit_pulls(self, values, body):
        return 200, [self.pull] * (values["commit_sha"] == self.pull["head"]["sha"])

    def list_comments(self, values, body):
        return 200, self.comments

    def create_comment(self, values, body):
        assert len(body["body"]) <= 65_536
        return 201, self.add_comment(self.identity, body["body"])

    def update_comment(self, values, body):
        assert len(body["body"]) <= 65_536
        comment = self.comments[int(values["comment_id"]) - 1]
        comment["body"] = body["body"]
        return 200, comment

    def list_events(self, values, body):
        return 200, self.events

    def add_labels(self, values, body):
        for name in body["labels"]:
            self.set_label(self.identity, name)
        return 200, self.pull["labels"]

    def remove_label(self, values, body):
        self.set_label(self.identity, values["name"], present=False)
        return 200, self.pull["labels"]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def handle_any(self):
        content = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        try:
            status, headers, body = (self._api if self.path.startswith("/api/v3/") else self._git)(content)
        except Exception as error:
            self.server.violations.append(f"{self.command} {self.path}: {error!r}"[:600])
            status, headers, body = 418, {}, b""
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_any

    def _route(self, path):
        for (method, template), name in _ROUTES.items():
            found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template), path)
            if found and method == self.command:
                return template, name, {key: unquote(value) for key, value in found.groupdict().items()}
        raise LookupError("no such operation")

    def _api(self, content):
        server, address = self.server, urlsplit(self.path)
        assert self.headers["Authorization"] == f"Bearer {TOKEN}"
        template, name, values = self._route(address.path.removeprefix("/api/v3"))
        values |= {key: value for key, [value] in parse_qs(address.query).items()}
        request = json.loads(content) if content else None
        server.description.check_request(self.command, template, values, request)
        server.requests.append(name)
        fault, headers, takes_effect = server.faults[name].pop(0) if server.faults.get(name) else (None, {}, True)
        status, reply = getattr(server, name)(values, request) if takes_effect else (None, None)
        if fault:
            status, reply = fault, {"message": f"Refused {self.headers['Authorization']}"}
        elif isinstance(reply, list) and self.command == "GET":
            page, size = int(values.get("page", 1)), int(values.get("per_page", 30))
            if len(reply) > page * size:
                headers = {"Link": f'<{server.url}{address.path}?per_page={size}&page={page + 1}>; rel="next"'}
            reply = reply[(page - 1) * size : page * size]
        server.description.check_reply(self.command, template, status, reply)
        encoded = json.dumps(reply).encode()
        server.after_request(name)
        return status, headers | {"Content-Type": "application/json"}, encoded

    def _git(self, content):
        credentials = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {credentials}":
            return 401, {"WWW-Authenticate": "Basic"}, b""
        if self.server.faults.get("git"):
            return 500, {}, b""
        address = urlsplit(self.path)
        request = {
            "GIT_PROJECT_ROOT": str(self.server.repo.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "PATH_INFO": address.path.replace(f"/{REPOSITORY}", "/.git"),
            "QUERY_STRING": address.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        reply = subprocess.run(["git", "http-backend"], input=content, capture_output=True, env=os.environ | request)
        head, _, body = reply.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(headers.pop("Status", "200").split()[0]), headers, body
