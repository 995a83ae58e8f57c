"""One server that is a registry for npm, pip, Go and Cargo, and a git host. Each has a package called tiny."""
import base64
import gzip
import hashlib
import io
import json
import os
import ssl
import subprocess
import tarfile
import urllib.parse
import zipfile

from support.authority import issue
from support.servers import Server


def tls_context(folder, *hosts, **options):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*issue(folder, *hosts, **options))
    return context


def tarball(files):
    made = io.BytesIO()
    with tarfile.open(fileobj=made, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return made.getvalue()


def zipped(files):
    made = io.BytesIO()
    with zipfile.ZipFile(made, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return made.getvalue()


def npm_package(url, name, files):
    """The registry's paths and what they hold, and the package's entry in a lock file."""
    manifest = {"name": name, "version": "1.0.0"}
    content = tarball({f"package/{path}": data
                       for path, data in {"package.json": json.dumps(manifest).encode(), **files}.items()})
    path = f"/npm/{name}/-/{name}-1.0.0.tgz"
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
    versions = {"1.0.0": {**manifest, "dist": {"tarball": url + path, "integrity": integrity}}}
    index = json.dumps({"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": versions}).encode()
    return {f"/npm/{name}": index, path: content}, {"version": "1.0.0", "resolved": url + path, "integrity": integrity}


def tiny_packages(url):
    wheel = "tiny-1.0-py3-none-any.whl"
    module = "module example.test/tiny\n"
    crate = tarball({"tiny-1.0.0/Cargo.toml": b'[package]\nname = "tiny"\nversion = "1.0.0"\n',
                     "tiny-1.0.0/src/lib.rs": b"// from cargo"})
    return {
        **npm_package(url, "tiny", {"index.js": b"console.log('from npm')"})[0],
        "/simple/tiny/": f'<!DOCTYPE html><a href="/files/{wheel}">{wheel}</a>'.encode(),
        f"/files/{wheel}": zipped({
            "tiny.py": "print('from pip')",
            "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
            "tiny-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "tiny-1.0.dist-info/RECORD": ""}),
        "/go/example.test/tiny/@v/v1.0.0.info": b'{"Version": "v1.0.0"}',
        "/go/example.test/tiny/@v/v1.0.0.mod": module.encode(),
        "/go/example.test/tiny/@v/v1.0.0.zip": zipped({"example.test/tiny@v1.0.0/go.mod": module,
                                                       "example.test/tiny@v1.0.0/note": "from go"}),
        "/cargo/config.json": json.dumps({"dl": f"{url}/crates", "api": url}).encode(),
        "/cargo/ti/ny/tiny": json.dumps({"name": "tiny", "vers": "1.0.0", "deps": [], "features": {}, "yanked": False,
                                         "cksum": hashlib.sha256(crate).hexdigest()}).encode(),
        "/crates/tiny/1.0.0/download": crate,
    }


class Registry(Server):
    """It takes every upload, so only the gateway can refuse one."""

    def __init__(self, folder, *hosts):
        super().__init__(self.answer, tls=tls_context(folder, *hosts), keeps_alive=True)
        self.files = {}
        self.repository = folder / "tiny.git"
        subprocess.run("git init -qb main source && cd source && echo from git > note && git add . && "
                       "git -c user.name=A -c user.email=a@a.test commit -qm first && "
                       "git clone -q --bare . ../tiny.git", shell=True, cwd=folder, check=True)

    def serve_git(self, request, service, advertises):
        body = gzip.decompress(request.body) if request.headers["Content-Encoding"] else request.body
        output = subprocess.run(["git", service[4:], "--stateless-rpc", *["--advertise-refs"] * advertises,
                                 self.repository], input=body, capture_output=True, check=True,
                                env={**os.environ, "GIT_PROTOCOL": request.headers["Git-Protocol"] or ""}).stdout
        opening = b"%04x# service=%s\n0000" % (len(service) + 15, service.encode()) if advertises else b""
        request.reply(opening + output,
                      Content_Type=f"application/x-{service}-{'advertisement' if advertises else 'result'}")

    def answer(self, request):
        _, _, path, query, _ = urllib.parse.urlsplit(request.path)
        if path.startswith("/tiny.git/"):
            self.serve_git(request, query.removeprefix("service=") or path.split("/")[-1], bool(query))
        elif request.command not in ("GET", "HEAD"):
            request.reply(b"{}", Content_Type="application/json")
        elif path in self.files:
            request.reply(self.files[path], Content_Type="text/html" if path.endswith("/") else "application/json")
        else:
            request.reply(b"{}", 404)

    def uploads(self):
        return [f"{request.command} {request.path}" for request in self.seen
                if "git-receive-pack" in request.path
                or request.command not in ("GET", "HEAD") and not request.path.endswith(("git-upload-pack", "/bulk"))]
