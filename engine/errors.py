"""Every error the engine raises on purpose.

EngineError            something failed at run time; exit status 1
├── StoreError         the database cannot be opened, read or written
│   ├── StoreBusy      another process holds the write lock
│   └── SchemaChanged  the file's format is not the one this version runs on
├── ModelUnavailable   the embedding model is missing or unusable
├── ProviderError      a language model gave no usable answer
└── InputError         the request itself is at fault; exit status 2
    ├── InvalidArguments  a parameter is missing, unknown or of the wrong type
    ├── NotFound
    ├── NotAllowed     the caller's audience may not do this
    └── TooLarge       input past a stated limit
"""


class EngineError(Exception):
    """The message names the cause and, where there is one, the fix."""


class StoreError(EngineError):
    pass


class StoreBusy(StoreError):
    pass


class SchemaChanged(StoreError):
    pass


class ModelUnavailable(EngineError):
    pass


class ProviderError(EngineError):
    pass


class InputError(EngineError, ValueError):
    pass


class InvalidArguments(InputError):
    pass


class NotFound(InputError):
    pass


class NotAllowed(InputError):
    pass


class TooLarge(InputError):
    pass
