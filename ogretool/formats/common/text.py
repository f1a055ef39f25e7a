"""Text files as editors save them."""

import codecs

from ogretool.core.names import decode_name


def decode_text(data: bytes) -> str:
    """UTF-8 or UTF-16, less any byte-order mark, with lines ending in LF. Bytes of other encodings are kept."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = decode_name(data.removeprefix(codecs.BOM_UTF8))
    return text.replace("\r\n", "\n").replace("\r", "\n")
