"""The classifier's fitter."""

from engine.models.classifier import EXAMPLES, read_examples
from engine.models.classifier import SHIPPED as SHIPPED_FITS
from engine.models.classifier.fitting import logistic_regression

__all__ = ["EXAMPLES", "SHIPPED_FITS", "logistic_regression", "read_examples"]
