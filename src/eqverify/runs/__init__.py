"""Each command's work, as a stream of results: shared by the command line, the Python API and the pytest plugin.

All of it runs in the calling process and sends tasks to workers, except `questions`, which is what the workers run.
"""

ENTRIES, FINDING, DECIDING = "eqverify.catalogue.reminders", "eqverify.document.finding", "eqverify.verdict.steps"
"""The modules of the workers' tasks."""
FIRST_TASKS = {"all": (ENTRIES,), "eq": (ENTRIES,), "doc": (FINDING, DECIDING)}
"""By command, for each worker that is started at once."""
