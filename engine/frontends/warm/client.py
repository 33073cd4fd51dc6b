from engine.frontends.client import IS_SUPPORTED as IS_SUPPORTED
