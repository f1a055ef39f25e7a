"""What ties assets together: references, scripts, images and budgets."""

from ogretool.checks.assets.rules import RULES

__all__ = ["RULES"]
