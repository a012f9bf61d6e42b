"""A package index on the loopback interface, for the real pip, npm and apt. It fails on cue."""

import io
import json
import tarfile
import threading
import zipfile
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

HANG_UP = 0


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def tarred(top, files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size, member.mode = len(text.encode()), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def wheel(name, version, files, requires=(), tag="py3-none-any", scripts=""):
    stem = f"{name.replace('-', '_')}-{version}"
    needs = "".join(f"Requires-Dist: {one}\n" for one in requires)
    files = {
        **files,
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{stem}.dist-info/entry_points.txt": f"[console_scripts]\n{scripts}\n",
    }
    record = f"{stem}.dist-info/RECORD"
    return f"{stem}-{tag}.whl", zipped({**files, record: "".join(f"{file},,\n" for file in (*files, record))})


class Registry:
    """`cues` maps a part of a path to the statuses with which to answer the next requests for it."""

    def __init__(self):
        self.pages, self.cues, self.requests = {}, {}, []
        self.stalled, self.resume = threading.Event(), threading.Event()
        self.stall_on = None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.resume.set()
        self._server.shutdown()
        self._server.server_close()

    def asked(self, path):
        return self.requests.count(path)

    def add_wheel(self, name, version, files, **options):
        self._add_python_file(name, *wheel(name, version, files, **options))

    def add_source_only(self, name, version, trace):
        """A package whose build writes to `trace`."""
        file, data = wheel(name, version, {f"{name}.py": ""})
        backend = (
            "def build_wheel(folder, *_, **__):\n"
            f"    open({str(trace)!r}, 'w').close()\n"
            f"    open(folder + '/{file}', 'wb').write({data!r})\n"
            f"    return {file!r}\n"
        )
        project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        source = tarred(f"{name}-{version}", {"pyproject.toml": project, "backend.py": backend})
        self._add_python_file(name, f"{name}-{version}.tar.gz", source)

    def _add_python_file(self, name, file, data):
        self.pages[f"/files/{file}"] = data
        link = f'<a href="/files/{file}">{file}</a>'.encode()
        self.pages[f"/simple/{name}/"] = self.pages.get(f"/simple/{name}/", b"<!DOCTYPE html>") + link

    def add_npm(self, name, version, files, **members):
        manifest = {"name": name, "version": version, **members}
        data = tarred("package", {**files, "package.json": json.dumps(manifest)})
        path = f"/tarballs/{name}-{version}.tgz"
        self.pages[path] = data
        release = {**manifest, "dist": {"tarball": self.url + path, "shasum": sha1(data).hexdigest()}}
        versions = {**json.loads(self.pages.get(f"/{name}", "{}")).get("versions", {}), version: release}
        self.pages[f"/{name}"] = json.dumps(
            {"name": name, "dist-tags": {"latest": version}, "versions": versions}
        ).encode()

    def add_deb(self, name, version, depends=None):
        fields = {"Package": name, "Version": version, "Architecture": "all", "Depends": depends}
        fields |= {"Filename": f"{name}.deb", "Size": 1, "Description": "A sample"}
        stanza = "".join(f"{key}: {value}\n" for key, value in fields.items() if value) + "\n"
        listing = self.pages["/apt/Packages"] = self.pages.get("/apt/Packages", b"") + stanza.encode()
        release = (
            f"Date: Thu, 01 Jan 2015 00:00:00 UTC\nSHA256:\n {sha256(listing).hexdigest()} {len(listing)} Packages\n"
        )
        self.pages["/apt/Release"] = release.encode()

    def _answer(self, path):
        self.requests.append(path)
        if self.stall_on and self.stall_on in path:
            self.stalled.set()
            self.resume.wait(60)
        for part, statuses in self.cues.items():
            if part in path and statuses:
                return statuses.pop(0), b"{}"
        return (200, self.pages[path]) if path in self.pages else (404, b"{}")

    def _handler(self):
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = answer(unquote(self.path).replace("/./", "/"))
                if status == HANG_UP:
                    return
                self.send_response(status)
                self.send_header("Content-Type", "text/html" if "/simple/" in self.path else "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(body if self.command == "GET" else b"")

            def do_HEAD(self):
                self.do_GET()

            def log_message(self, *_):
                pass

        return Handler


def add_go_module(proxy, path, version, files, requires=""):
    """Into a module proxy that is a plain folder."""
    folder = proxy / path / "@v"
    folder.mkdir(parents=True, exist_ok=True)
    manifest = f"module {path}\n\ngo 1.21\n{requires}"
    with (folder / "list").open("a") as listing:
        listing.write(f"{version}\n")
    (folder / f"{version}.info").write_text(json.dumps({"Version": version}))
    (folder / f"{version}.mod").write_text(manifest)
    members = {f"{path}@{version}/{name}": text for name, text in {**files, "go.mod": manifest}.items()}
    (folder / f"{version}.zip").write_bytes(zipped(members))
