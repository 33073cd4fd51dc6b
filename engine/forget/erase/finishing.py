from engine.forget.erase.erasing import finish_forgets, missed_by, without_forgotten_lines

__all__ = ["finish_forgets", "missed_by", "without_forgotten_lines"]
