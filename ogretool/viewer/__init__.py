"""The viewer: assets as data for a page that draws them, a server for that page, and the page itself in `page/`."""
