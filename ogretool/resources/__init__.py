"""Names to bytes or models, over folders and archives; and bundles in and out of files."""
