"""The failures that labeltrust explains to its user."""


class LabeltrustError(ValueError):
    """A mistake that the user can mend. The message names the cause and the fix; the CLI exits 2."""


class ServerError(RuntimeError):
    """Label Studio or the store failed in a way that may pass. Running again is safe; the CLI exits 1."""


class Unreachable(ServerError, LabeltrustError):
    """A server does not let us in. At a terminal that is likely a slip, so the CLI exits 2; the DAG tries again."""
