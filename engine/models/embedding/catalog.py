"""The embedding models that have a name here, and which model a home uses."""

from dataclasses import dataclass, replace

from engine.settings import EmbedSettings


@dataclass(frozen=True)
class ModelSpec:
    """Where a model's files are, and how it is used. The fields are those of `[embed]`."""

    model: str
    revision: str
    model_file: str
    pooling: str
    max_tokens: int
    query_prefix: str = ""
    passage_prefix: str = ""


MULTILINGUAL = ModelSpec(
    model="ibm-granite/granite-embedding-97m-multilingual-r2",
    revision="d0638e6c9b1f30388df3fd3187951b547c422883",
    model_file="model.safetensors",
    pooling="cls",
    max_tokens=512,
)
ENGLISH = ModelSpec(
    model="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    model_file="onnx/model_quantized.onnx",
    pooling="mean",
    max_tokens=256,
)
NAMED = {"multilingual": MULTILINGUAL, "english": ENGLISH}
# Its graph is written on each machine, so the published revision names it, and not a file's checksum.
MULTILINGUAL_WEIGHTS = "granite-97m-multilingual-r2 d0638e6c9b1f"


def configured_model(settings: EmbedSettings) -> ModelSpec | None:
    """The model that moon.toml asks for. None if it leaves the choice to the home."""
    if settings.model in NAMED:
        return NAMED[settings.model]
    if settings.model == MULTILINGUAL.model and settings.model_file == ENGLISH.model_file:
        return MULTILINGUAL  # none of its own ONNX files was named
    spec = ModelSpec(**{name: getattr(settings, name) for name in vars(ENGLISH)})
    if spec.model == "auto":
        spec = replace(spec, model=ENGLISH.model)  # whose files and pooling the other keys default to
    if spec.model == ENGLISH.model and spec.revision == "main":
        spec = replace(spec, revision=ENGLISH.revision)
    return None if settings.model == "auto" and spec == ENGLISH else spec


def chosen_model(settings: EmbedSettings, stored: str | None = None) -> ModelSpec:
    """Unless moon.toml says otherwise, a home keeps the model that made its `stored` vectors."""
    if configured := configured_model(settings):
        return configured
    return MULTILINGUAL if stored is None or stored.startswith(MULTILINGUAL_WEIGHTS) else ENGLISH
