"""Fits the default model's probes again, for the files of examples that have changed."""

import json

from engine.index.probe_fitting import EXAMPLES, SHIPPED_FITS, fit_digest, fit_examples
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import load_model


def expected_files(model):
    return {SHIPPED_FITS / f"{fit_digest(model, path)}.json": path for path in EXAMPLES.glob("*.tsv")}


def main():
    model = load_model(MULTILINGUAL, download=True)
    expected = expected_files(model)
    for fitted in set(SHIPPED_FITS.iterdir()) - set(expected):
        fitted.unlink()
    for fitted, examples in expected.items():
        if not fitted.exists():
            fitted.write_text(json.dumps(fit_examples(model, examples), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
