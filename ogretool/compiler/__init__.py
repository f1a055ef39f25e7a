"""The level compiler: a package for each stage, which `stages` runs in the order that docs/architecture.md gives."""
