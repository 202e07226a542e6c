"""The goals for speed. A start is the time that a bare `python -c pass` takes."""

MEGABYTES = 400
STARTS_FOR_JOB_EDIT = 10


def starts_for_change(php_files):
    return 150 + php_files
