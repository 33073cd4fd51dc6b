from engine.forget.erase.journal import finish_on_opening

__all__ = ["finish_on_opening"]
