"""Bounds on what queuesafe reads. docs/limits.md states them."""

FILE_BYTES = 2 * 1024 * 1024
# From this size, a file that is full of syntax errors is not read past its first class's heading.
BROKEN_FILE_BYTES = 64 * 1024
# A constant value past one of these is compared by how it is built, not by what it comes to.
VALUE_DEPTH = 200
VALUE_SIZE = 100_000
# How many calls deep a value is followed into the project's own code. Past that it counts as unknown.
HELPER_DEPTH = 8
# Once an object has escaped, all of it counts as read. So many holders are still searched for how it is read.
HOLDERS_OF_AN_ESCAPED_OBJECT = 5
# An array of literals that is longer than this is compared by its text.
TABLE_BYTES = 64 * 1024
# Python frames, which code of about a thousand nested expressions or parents would fill.
RECURSION = 4000
# One stored payload, as `payloads` and the fixtures read it.
PAYLOAD_BYTES = 16 * 1024 * 1024
PAYLOAD_DEPTH = 128
PAYLOAD_VALUES = 500_000
