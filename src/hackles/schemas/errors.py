"""Errors that a user can mend. Anything else that is raised is a bug."""


class HacklesError(Exception):
    """Shown as one message, without a traceback."""


class BadRecordError(HacklesError):
    """One record cannot be used; those around it can."""
