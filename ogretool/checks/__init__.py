"""Models to findings: the rule catalogue and the checks."""
