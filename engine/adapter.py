"""The import path that programs written for Mars use."""

from engine.seeds.adapter import MarkdownMemoryEntry, OpenClawMemoryAdapter, WorkspaceContext

__all__ = ["MarkdownMemoryEntry", "OpenClawMemoryAdapter", "WorkspaceContext"]
