"""The embedding models that have a name here, and which model the settings mean."""

from dataclasses import dataclass

from engine.settings import EmbedSettings


@dataclass(frozen=True)
class ModelSpec:
    """Where a model's files are, and how it is used."""

    source: str  # a Hugging Face name, or a folder
    revision: str
    weights: str
    pooling: str
    max_tokens: int
    query_prefix: str = ""
    passage_prefix: str = ""


MULTILINGUAL = ModelSpec(
    source="ibm-granite/granite-embedding-97m-multilingual-r2",
    revision="d0638e6c9b1f30388df3fd3187951b547c422883",
    weights="model.safetensors",
    pooling="cls",
    max_tokens=512,
)
# Its graph is written on each machine, so the published weights identify it, not a file's checksum.
MULTILINGUAL_IDENTITY = "granite-97m-multilingual-r2 d0638e6c9b1f"


def spec_of(settings: EmbedSettings) -> ModelSpec:
    if settings.model == "multilingual":
        return MULTILINGUAL
    return ModelSpec(
        settings.model,
        settings.revision,
        settings.model_file,
        settings.pooling,
        256,
        settings.query_prefix,
        settings.passage_prefix,
    )
