"""`fix` with a real registry on loopback. The PATH holds no container tool but a stand-in."""

import json
import socket
import subprocess
import sys
import threading
import time
from base64 import b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from tests.launch.samples import DIGEST, entry
from tests.support.programs import require

LOGIN = ("tester", "letmein")
BCRYPT_OF_LOGIN = "$2b$04$MG/8kEZdyu0NudPKEAUEXOarz/yYhIdWSGxVvr3cj/./wdO5ZBaYW"
MANIFEST, INDEX = "application/vnd.oci.image.manifest.v1+json", "application/vnd.oci.image.index.v1+json"


@pytest.fixture(autouse=True)
def own_tools(gate, monkeypatch):
    monkeypatch.setenv("PATH", str(gate.folder.parent / "bin"))
    monkeypatch.setenv("DOCKER_CONFIG", str(gate.folder / "docker"))


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    (folder / "users").write_text(f"{LOGIN[0]}:{BCRYPT_OF_LOGIN}\n")
    settings = {"version": 0.1, "http": {"addr": host}, "storage": {"filesystem": {"rootdirectory": str(folder)}}}
    settings["auth"] = {"htpasswd": {"realm": "test", "path": str(folder / "users")}}
    (folder / "config.yml").write_text(json.dumps(settings))
    command = [require("docker-registry"), "serve", folder / "config.yml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield host, push(f"http://{host}/v2/acme/notes")
        finally:
            process.kill()


def push(repository):
    """An image as `1.0`, and an index of it as `latest`. Gives the digests that the registry reports."""
    for _ in range(100):
        try:
            upload = requests.post(f"{repository}/blobs/uploads/", auth=LOGIN).headers["Location"]
            break
        except requests.ConnectionError:
            time.sleep(0.1)
    config = described("application/vnd.oci.image.config.v1+json", b"{}")
    requests.put(upload, b"{}", params={"digest": config["digest"]}, auth=LOGIN).raise_for_status()
    image = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": []}).encode()
    index = json.dumps({"schemaVersion": 2, "mediaType": INDEX, "manifests": [described(MANIFEST, image)]})
    return [
        requests.put(f"{repository}/manifests/{tag}", body, headers={"Content-Type": kind}, auth=LOGIN).headers[
            "Docker-Content-Digest"
        ]
        for tag, kind, body in (("1.0", MANIFEST, image), ("latest", INDEX, index))
    ]


def described(kind, body):
    return {"mediaType": kind, "size": len(body), "digest": f"sha256:{sha256(body).hexdigest()}"}


def fixed(gate, *images):
    gate.write(".mcp.json", {f"s{number}": entry(f"docker run {image}") for number, image in enumerate(images)})
    done = gate.run("fix")
    return [server["args"][-1] for server in json.loads(gate.read(".mcp.json")).values()], done.err


def stand_in(gate, name, output):
    gate.write(f"../bin/{name}", f"#!{sys.executable}\nprint({output!r})").chmod(0o755)


def test_tags_with_a_stored_login(gate, registry):
    host, (image, index) = registry
    name = f"{host}/acme/notes"
    assert "docker login" in fixed(gate, name)[1]
    gate.write("docker/config.json", {"auths": {host: {"auth": b64encode(":".join(LOGIN).encode()).decode()}}})
    images, complaints = fixed(gate, f"{name}:1.0", name, f"{name}:absent")
    assert images == [f"{name}:1.0@{image}", f"{name}@{index}", f"{name}:absent"]
    assert "no such image or tag" in complaints


def test_a_credential_helper(gate, registry):
    host, (_, index) = registry
    stand_in(gate, "docker-credential-test", json.dumps({"Username": LOGIN[0], "Secret": LOGIN[1]}))
    gate.write("docker/config.json", {"credHelpers": {host: "test"}})
    assert fixed(gate, f"{host}/acme/notes")[0] == [f"{host}/acme/notes@{index}"]


def test_a_registry_that_hands_out_tokens(gate):
    manifest = b'{"schemaVersion": 2}'

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_login = self.path == "/token?service=s&scope=repository%3Anotes%3Apull"
            self.send_response(200 if is_login or self.headers["Authorization"] == "Bearer t" else 401)
            self.send_header("WWW-Authenticate", f'Bearer realm="http://{self.headers["Host"]}/token",service="s"')
            self.end_headers()
            self.wfile.write(b'{"token": "t"}' if is_login else manifest)

        def parse_request(self):
            # Hang up on the attempt at TLS.
            return self.raw_requestline.startswith(b"GET") and super().parse_request()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        name = f"127.0.0.1:{server.server_port}/notes"
        images, _ = fixed(gate, name)
        server.shutdown()
    assert images == [f"{name}@sha256:{sha256(manifest).hexdigest()}"]


def test_an_image_without_a_host_is_for_the_users_tools(gate):
    assert "none is installed" in fixed(gate, "acme/notes")[1]
    stand_in(gate, "docker", f"Name:      acme/notes:latest\nMediaType: {INDEX}\nDigest:    {DIGEST}\n")
    assert fixed(gate, "acme/notes")[0] == [f"acme/notes@{DIGEST}"]
