"""akm: one Markdown vault for all your AI agents.

The names below are the public API, and keep working in later releases. The rest is internal.
"""

TYPE_CHECKING = False  # importing typing would cost every tool hook a fifth of its time

__all__ = ["AkmError", "Finding", "Receipt", "Routed", "route", "validate"]

if TYPE_CHECKING:
    from akm.api import AkmError, Finding, Receipt, Routed, route, validate
else:

    def __getattr__(name: str) -> object:
        """Loaded on first use, so that the command line does not pay for it."""
        if name not in __all__:
            raise AttributeError(f"module 'akm' has no attribute {name!r}")
        from akm import api

        return getattr(api, name)
