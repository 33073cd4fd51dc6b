"""Language models over HTTP, and logging in to them."""

from engine.models.llm.choose import HostCall, choose_model
from engine.models.llm.model import Deadline, Model, Prompt

__all__ = ["Deadline", "HostCall", "Model", "Prompt", "choose_model"]
