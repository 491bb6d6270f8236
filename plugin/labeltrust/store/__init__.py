"""The database: a copy of each project for the next run to start from, its latest labels, and its history."""

from labeltrust.store.database import open_database
from labeltrust.store.projects import ProjectStore, stored_projects

__all__ = ["ProjectStore", "open_database", "stored_projects"]
