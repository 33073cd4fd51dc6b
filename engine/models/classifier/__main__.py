"""`python -m engine.models.classifier [NAME ...]` renews the shipped weights of changed examples."""

import sys

from engine.models.classifier import EXAMPLES, SHIPPED, Classifier, classifier_names, digest_of
from engine.models.classifier.fitting import fit
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import load_model

model = load_model(MULTILINGUAL, download=True)
for name in sys.argv[1:] or classifier_names():
    examples, weights = EXAMPLES / f"{name}.tsv", SHIPPED / f"{name}.json"
    if not weights.exists() or Classifier.load(weights).digest != digest_of(model.identity, examples):
        fit(model, examples).save(weights)
