"""The classifier's fitter."""

from engine.models.classifier import EXAMPLES
from engine.models.classifier import SHIPPED as SHIPPED_FITS
from engine.models.classifier.fitting import logistic_regression, read_examples

__all__ = ["EXAMPLES", "SHIPPED_FITS", "logistic_regression", "read_examples"]
