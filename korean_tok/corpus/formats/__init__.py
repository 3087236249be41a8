"""A reader for each file format.

Some readers yield texts: `marked_up`, `labelled` and `workbooks`. The others yield records, which
are JSON values or rows of a table, and `fields` then takes the texts out of those.

A new shape of JSON needs only a row of `_LATER_SHAPES` in `record_shapes`. A new format needs a
reader that is listed in `readers`. It counts what it leaves out in `reading.skipped`, and reports a
bad record with `reading.reject_record`. Name the format in `corpus/read_options.py`, and teach
`corpus/format_detection.py` to recognise it. Then add a sample of it to `KNOWN` in
`tests/corpus/test_format_detection.py`, and to `scripts/fuzz_samples.py`.
"""
