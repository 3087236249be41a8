"""The compiled learners, which know nothing of files, formats or options."""
