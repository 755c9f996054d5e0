"""Each command's work, as a stream of results: shared by the command line, the Python API and the pytest plugin.

All of it runs in the calling process and sends tasks to workers, except `questions`, which is what the workers run.
"""
