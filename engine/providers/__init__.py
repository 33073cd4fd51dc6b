"""Language models over HTTP, and logging in to them."""

from engine.providers.choose import HostCall, choose_model
from engine.providers.model import Deadline, Model, Prompt

__all__ = ["Deadline", "HostCall", "Model", "Prompt", "choose_model"]
