"""Files to texts: finding, unpacking, decoding, and one module a format."""
