"""Turns the multilingual model's published files into ones that load quickly. It runs once a machine.

Usage: python -m engine.index.conversion CONFIG TOKENIZER WEIGHTS FOLDER
"""

import shutil
import sys
from pathlib import Path

import onnx

from engine.common.files import write_atomically
from engine.models.embedding.byte_pairs import compact_vocabulary
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model_files import converted_files
from engine.models.embedding.modernbert import ModernBert


def convert(config: Path, tokenizer: Path, weights: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    files = converted_files(folder)
    # Weights outside the graph are mapped, not copied, so a token's vector takes memory only once it is used.
    graph = ModernBert(config, weights, MULTILINGUAL.max_tokens).to_onnx()
    onnx.save(graph, files.graph, save_as_external_data=True, location="weights")
    # Last, because a folder that has it counts as complete.
    write_atomically(files.tokenizer, compact_vocabulary(tokenizer))
    shutil.copymode(files.graph, files.tokenizer)


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
