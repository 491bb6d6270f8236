"""Projects, their tasks and labels, runs, and changes of decision."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    def columns(**kinds: type[sa.types.TypeEngine]) -> list[sa.Column]:
        return [sa.Column(name, kind, nullable=name in ("label", "confidence")) for name, kind in kinds.items()]

    def owned() -> list[sa.schema.SchemaItem]:
        return [*columns(project=sa.Integer), sa.ForeignKeyConstraint(["project"], ["labeltrust_projects.id"])]

    def decision() -> list[sa.Column]:
        what = columns(task=sa.BigInteger, question=sa.Text, label=sa.Text, confidence=sa.Double)
        return what + columns(decision=sa.Text, votes=sa.Integer, reason=sa.Text)

    op.create_table(
        "labeltrust_projects",
        *columns(id=sa.Integer, server=sa.Text, project_id=sa.BigInteger, state=sa.JSON),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("server", "project_id", name="labeltrust_projects_key"),
    )
    op.create_table(
        "labeltrust_tasks",
        *owned(),
        *columns(side=sa.Text, task=sa.BigInteger, content=sa.JSON),
        sa.PrimaryKeyConstraint("project", "side", "task"),
    )
    op.create_table(
        "labeltrust_labels",
        *owned(),
        *decision(),
        *columns(overlap=sa.Integer),
        sa.PrimaryKeyConstraint("project", "task", "question"),
    )
    op.create_table(
        "labeltrust_runs",
        *columns(id=sa.Integer, at=sa.DateTime, counts=sa.JSON),
        *owned(),
        sa.PrimaryKeyConstraint("id"),
        sa.Index("labeltrust_runs_project", "project"),
    )
    op.create_table(
        "labeltrust_changes",
        *columns(run=sa.Integer),
        *decision(),
        sa.ForeignKeyConstraint(["run"], ["labeltrust_runs.id"]),
        sa.PrimaryKeyConstraint("run", "task", "question"),
    )
