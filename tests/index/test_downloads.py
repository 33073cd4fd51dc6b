"""Fetching a model, from a stand-in for the hub on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import onnx
import pytest

from engine import Engine
from engine.errors import ModelUnavailable
from engine.models.embedding.catalog import ENGLISH, MULTILINGUAL
from engine.models.embedding.model_files import TOKENIZER_FILE, ModelCache
from tests.support import chat, found


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path.rpartition("/")[2])
        self.send_response(404 if content is None else 200)
        self.send_header("X-Repo-Commit", ENGLISH.revision)
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *_):
        pass


class ResumingHub(Hub):
    def do_GET(self):
        start = int(self.headers.get("Range", "0").removeprefix("bytes=").partition("-")[0])
        content = self.server.files[TOKENIZER_FILE]
        self.server.asked.append(start)
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.end_headers()
        self.wfile.write(content[start:])


class HubBehindSocks(Hub):
    def handle(self):
        """Grants a SOCKS 5 connection to an IPv4 address, and then answers as the hub itself."""
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        self.rfile.read(10)
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        super().handle()


@contextmanager
def serving(files, handler=Hub):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.files, server.asked, server.address = files, [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def _no_probes(monkeypatch):
    monkeypatch.setattr("engine.index.backlog.fit_probes", lambda *_: None)


@pytest.fixture(scope="module")
def english_files():
    paths = [ModelCache().download(ENGLISH, name) for name in (TOKENIZER_FILE, ENGLISH.model_file)]
    return {path.name: path.read_bytes() for path in paths}


def with_empty_cache(home, hub):
    """Opens a home whose `.env` names the hub and a cache of its own."""
    home.mkdir(exist_ok=True)
    (home / ".env").write_text(f"HF_HOME={home}/models\nHF_ENDPOINT=http://{hub.address}\n")
    return Engine(home, environ={"HOME": os.environ["HOME"]})


def test_a_named_model_comes_at_its_pinned_revision_into_the_cache_that_dotenv_names(home, english_files):
    with serving(english_files) as hub, with_empty_cache(home, hub) as engine:
        chat(engine, "I am allergic to peanuts.")
        assert engine.embed(model="english").embedded == 1
    assert {path.split("/")[4] for path in hub.asked} == {ENGLISH.revision}
    assert list(home.glob("models/hub/*/snapshots/*/onnx/model_quantized.onnx"))


def test_weights_beside_the_graph_are_fetched_too(home, tmp_path, english_files):
    graph = onnx.load_from_string(english_files["model_quantized.onnx"])
    onnx.save(graph, tmp_path / "model.onnx", save_as_external_data=True, location="model.onnx_data")
    files = english_files | {path.name: path.read_bytes() for path in tmp_path.glob("model.onnx*")}
    home.mkdir()
    (home / "moon.toml").write_text("[embed]\nmodel = 'someone/large'\nmodel_file = 'onnx/model.onnx'\n")
    with serving(files) as hub, with_empty_cache(home, hub) as engine:
        chat(engine, "I am allergic to peanuts.")
        assert engine.embed(all=True).keywords_only is None
        assert found(engine, "Which foods must I avoid?") == ["I am allergic to peanuts."]


def test_a_switch_whose_download_fails_changes_nothing(home, english_files):
    with serving(english_files) as hub, with_empty_cache(home, hub) as engine:
        chat(engine, "I am allergic to peanuts.")
        engine.embed(model="english")
        failed = engine.embed(model="multilingual")
        assert "was not switched" in failed.issues[0] and failed.pending == 0
        assert engine.recall("Which foods must I avoid?").method == "hybrid"
    assert hub.asked[-1].startswith(f"/{MULTILINGUAL.model}/resolve/{MULTILINGUAL.revision}/")


def test_status_does_not_claim_vectors_from_a_model_that_is_not_there(engine, home):
    chat(engine, "I am allergic to peanuts.")
    engine.embed(all=True)
    with serving({}) as hub, with_empty_cache(home, hub) as moved:
        status = str(moved.status().details)
    assert "is not downloaded" in status and "vectors from" not in status
    assert hub.asked == []


def test_a_model_comes_through_a_socks_proxy(tmp_path):
    program = (
        "from engine.models.embedding import catalog, model_files;"
        "print(model_files.ModelCache().download(catalog.ENGLISH, 'tokenizer.json').read_text())"
    )
    with serving({}) as hub, serving({TOKENIZER_FILE: b"proxied"}, HubBehindSocks) as proxy:
        env = {
            "HF_HOME": str(tmp_path),
            "HF_ENDPOINT": f"http://{hub.address}",
            "ALL_PROXY": f"socks5://{proxy.address}",
        }
        command = [sys.executable, "-c", program]
        ended = subprocess.run(
            command, env=env, cwd=Path(__file__).parents[2], capture_output=True, text=True
        )
    assert ended.stdout == "proxied\n", ended.stderr


def test_a_download_that_was_cut_short_resumes_is_checked_and_leaves_nothing_behind(tmp_path):
    content = b"0123456789"
    blobs = tmp_path / "hub" / f"models--{ENGLISH.model.replace('/', '--')}" / "blobs"
    blobs.mkdir(parents=True)
    partial = blobs / f"{hashlib.sha256(content).hexdigest()}.incomplete"
    partial.with_suffix(".1a2b3c4d.incomplete").write_bytes(b"01")
    with serving({TOKENIZER_FILE: content}, ResumingHub) as hub:
        cache = ModelCache({"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://{hub.address}"})
        partial.write_bytes(b"wrong")
        with pytest.raises(ModelUnavailable, match="damaged"):
            cache.download(ENGLISH, TOKENIZER_FILE)
        partial.write_bytes(content[:4])
        assert cache.download(ENGLISH, TOKENIZER_FILE).read_bytes() == content
    assert [start for start in hub.asked if isinstance(start, int)] == [5, 4]
    assert list(tmp_path.rglob("*.incomplete")) == []


def test_offline_in_dotenv_asks_nothing_of_the_hub(home):
    with serving({}) as hub:
        with_empty_cache(home, hub).close()
        (home / ".env").write_text((home / ".env").read_text() + "HF_HUB_OFFLINE=1\n")
        with Engine(home, environ={"HOME": os.environ["HOME"]}) as engine:
            chat(engine, "I am allergic to peanuts.")
            assert "HF_HUB_OFFLINE" in engine.embed(all=True).keywords_only
    assert hub.asked == []
