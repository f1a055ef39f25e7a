"""What `inspect` shows: a module per kind of asset, each with a `VIEWS` table."""
