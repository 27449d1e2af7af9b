"""The whole story, on an outbreak that is simulated in an invented country."""

from .story import Story, tell_story

__all__ = ["Story", "tell_story"]
