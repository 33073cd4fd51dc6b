"""Every error the engine raises on purpose. Its message names the cause and, where there is one, the fix."""


class EngineError(Exception):
    """Something failed at run time. The exit status is 1."""


class StoreError(EngineError):
    """The database cannot be opened, read or written."""


class StoreBusy(StoreError):
    """Another process holds the write lock."""


class SchemaChanged(StoreError):
    """The file's format is not the one that this version runs on."""


class ModelUnavailable(EngineError):
    """The embedding model is missing or unusable."""


class ProviderError(EngineError):
    """A language model gave no usable answer."""


class InputError(EngineError, ValueError):
    """The request itself is at fault. The exit status is 2."""


class InvalidArguments(InputError):
    """A parameter is missing, unknown or of the wrong type."""


class NotFound(InputError):
    """What it names is not there, or not for this caller to see."""


class NotAllowed(InputError):
    """The caller's audience may not do this."""


class TooLarge(InputError):
    """Input is past a stated limit."""
