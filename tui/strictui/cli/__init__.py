"""The command line.

A command takes a file to write by `output_option`, whose `Output` refuses a loss. A new command must be listed in
tests/test_secrets.py, which looks for leaks. The help texts are also the reference, so run `make docs` after a change.
"""
