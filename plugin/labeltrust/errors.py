"""The failures that labeltrust explains to its user."""


class LabeltrustError(ValueError):
    """A mistake that the user can mend. The message names the cause and the fix; the CLI exits 2."""


class ServerError(RuntimeError):
    """Label Studio or the store failed in a way that may pass. Running again is safe; the CLI exits 1."""
