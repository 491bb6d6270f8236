"""What happened, for people: the HTML report of a project and the explanation of one task."""

from labeltrust.report.findings import Findings

__all__ = ["Findings"]
