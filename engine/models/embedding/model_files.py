"""Finds a model's files on disk, and fetches those that are missing."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read once, on import

import huggingface_hub
from filelock import FileLock
from huggingface_hub import constants
from huggingface_hub.file_download import http_get, repo_folder_name
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from engine.errors import ModelUnavailable
from engine.models.embedding.catalog import MULTILINGUAL, NAMED, ModelSpec

TOKENIZER_FILE = "tokenizer.json"
_CONVERTED = "converted-2"  # counts the changes to what modernbert.py writes or to the revision that it reads


class ModelFiles(NamedTuple):
    graph: Path
    tokenizer: Path


def converted_files(folder: Path) -> ModelFiles:
    return ModelFiles(folder / "model.onnx", folder / "vocabulary.msgpack")


def unusable(graph: Path, error: Exception) -> ModelUnavailable:
    return ModelUnavailable(f"{graph} is unusable ({error}); delete it and run `engine embed`")


class ModelCache:
    """The Hugging Face cache that `env` names. The hub's library alone would overlook `.env`."""

    def __init__(self, env: Mapping[str, str] = os.environ) -> None:
        self._endpoint, self._token = env.get("HF_ENDPOINT"), env.get("HF_TOKEN")
        self._hub = _hub_folder(env)
        self._is_offline = env.get("HF_HUB_OFFLINE", "").upper() in constants.ENV_VARS_TRUE_VALUES
        # Inside the model's own folder, so that deleting the model deletes it too.
        self._converted = self._folder_of(MULTILINGUAL) / _CONVERTED

    def locate(self, spec: ModelSpec) -> ModelFiles:
        """Uses no network. Raises if the model is not ready to load."""
        names = (spec.model_file, TOKENIZER_FILE)
        found = (self._find(spec, name) for name in names)
        graph, tokenizer = converted_files(self._converted) if spec == MULTILINGUAL else found
        if not (graph and tokenizer and graph.exists() and tokenizer.exists()):
            raise ModelUnavailable(f"{spec.model} is not downloaded; run `engine embed`")
        return ModelFiles(graph, tokenizer)

    def fetch(self, spec: ModelSpec) -> None:
        """Downloads what the cache lacks, with a progress bar. A cached model needs no network."""
        if spec == MULTILINGUAL:
            self._convert()
            return
        self.download(spec, TOKENIZER_FILE)
        graph = self.download(spec, spec.model_file)
        if spec not in NAMED.values():
            for name in _external_data(graph):
                self.download(spec, (Path(spec.model_file).parent / name).as_posix())

    def download(self, spec: ModelSpec, name: str) -> Path:
        if found := self._find(spec, name):
            return found
        try:
            if self._is_offline:
                raise ModelUnavailable("HF_HUB_OFFLINE is set")
            source: dict[str, Any] = {"revision": spec.revision, "endpoint": self._endpoint}
            self._fetch_blob(self._folder_of(spec), huggingface_hub.hf_hub_url(spec.model, name, **source))
            # It finds the content there, and only names it.
            path = huggingface_hub.hf_hub_download(
                spec.model, name, cache_dir=self._hub, token=self._token, **source
            )
        except Exception as error:  # the hub's errors share no base class
            reason = str(error).strip().partition("\n")[0]
            raise ModelUnavailable(f"cannot get {name} of {spec.model}: {reason}") from error
        return Path(path)

    def _fetch_blob(self, folder: Path, url: str) -> None:
        """Goes on from where the last try stopped. The hub's library would begin again in each process."""
        remote = huggingface_hub.get_hf_file_metadata(url, token=self._token)
        blob = folder / "blobs" / Path(remote.etag or "").name
        blob.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            if blob.exists():
                return
            partial = blob.with_name(f"{blob.name}.incomplete")
            for abandoned in blob.parent.glob(f"{blob.name}.*.incomplete"):
                abandoned.unlink()
            with partial.open("a+b", buffering=0) as file:
                headers = build_hf_headers(token=self._token)
                http_get(url, file, resume_size=file.tell(), headers=headers, expected_size=remote.size)
                file.seek(0)
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            if len(blob.name) == len(digest) and blob.name != digest:  # a small file's name is Git's
                partial.unlink()
                raise ModelUnavailable("it arrived damaged; try again")
            partial.replace(blob)

    def _folder_of(self, spec: ModelSpec) -> Path:
        return self._hub / repo_folder_name(repo_id=spec.model, repo_type="model")

    def _find(self, spec: ModelSpec, name: str) -> Path | None:
        folder = Path(spec.model).expanduser()
        if folder.is_absolute() or folder.is_dir():
            if not (folder / name).is_file():
                raise ModelUnavailable(f"{folder / name} does not exist; check [embed] model and model_file")
            return folder / name
        try:
            cached = huggingface_hub.try_to_load_from_cache(spec.model, name, self._hub, spec.revision)
        except ValueError as error:
            raise ModelUnavailable(f"{spec.model} is neither a folder nor a model's name") from error
        return Path(cached) if isinstance(cached, str) else None

    def _convert(self) -> None:
        """In a process of its own, since a server would keep the memory that conversion takes."""
        folder = self._converted.absolute()
        if all(path.exists() for path in converted_files(folder)):
            return
        names = ("config.json", TOKENIZER_FILE, MULTILINGUAL.model_file)
        published = [self.download(MULTILINGUAL, name).absolute() for name in names]
        command = [sys.executable, "-m", f"{__package__}.modernbert", *map(str, [*published, folder])]
        try:
            with FileLock(folder.with_suffix(".lock")):
                if not all(path.exists() for path in converted_files(folder)):
                    subprocess.run(
                        command, cwd=Path(__file__).parents[3], input=b"", capture_output=True, check=True
                    )
        except subprocess.CalledProcessError as ended:
            why = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2] or ended
            raise ModelUnavailable(f"cannot prepare {MULTILINGUAL.model} in {folder}: {why}") from None
        except OSError as error:
            raise ModelUnavailable(f"cannot prepare {MULTILINGUAL.model} in {folder}: {error}") from error


def _hub_folder(env: Mapping[str, str]) -> Path:
    for variable, below in (("HF_HUB_CACHE", ""), ("HF_HOME", "hub"), ("XDG_CACHE_HOME", "huggingface/hub")):
        if env.get(variable):
            return Path(env[variable]).expanduser() / below
    return Path(constants.HF_HUB_CACHE)


def _external_data(graph: Path) -> set[str]:
    """The files beside a graph in which it keeps its weights."""
    import onnx  # slow to import, and needed only for a model of the user's own

    try:
        tensors = onnx.load(graph, load_external_data=False).graph.initializer
    except Exception as error:  # protobuf's own
        raise unusable(graph, error) from error
    return {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}
