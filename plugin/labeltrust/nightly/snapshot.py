"""A project and its review project as they were last seen, and keeping that in the store."""

from dataclasses import dataclass, field

from labeltrust.errors import LabeltrustError
from labeltrust.store import ProjectStore
from labeltrust.studio import project_settings
from labeltrust.studio.attachment import Attachment, read_attachment
from labeltrust.studio.client import Json
from labeltrust.studio.config import Config, read_config
from labeltrust.studio.mirror import Mirror
from labeltrust.studio.review_tasks import by_source

# A project's other fields stay out of the store: among them is the password for its task data.
_PROJECT_FIELDS = ["id", "title", "created_at", "label_config", "expert_instruction", *project_settings.MEANINGS]


@dataclass
class Snapshot:
    """project and review_project: Label Studio's JSON. people: each member's email, by user id."""

    project: Json
    review_project: Json
    source: Mirror
    review: Mirror
    people: dict[str, str] = field(default_factory=dict)

    @property
    def attachment(self) -> Attachment:
        attachment = read_attachment(self.review_project)
        assert attachment is not None
        return attachment

    @property
    def config(self) -> Config:
        return read_config(self.project)

    def review_groups(self) -> dict[int | None, list[Json]]:
        return by_source(self.review.tasks.values(), self.source.tasks)

    def save(self, store: ProjectStore) -> None:
        mirrors = {"source": self.source, "review": self.review}
        state = {
            "project": {name: self.project[name] for name in _PROJECT_FIELDS},
            "review_project": {name: self.review_project[name] for name in ("id", "description")},
            "people": self.people,
            "mirrors": {side: [mirror.project_id, mirror.newest] for side, mirror in mirrors.items()},
        }
        store.save(state, **{side: {key: m.tasks.get(key) for key in m.touched} for side, m in mirrors.items()})
        for mirror in mirrors.values():
            mirror.touched.clear()


def load_snapshot(store: ProjectStore) -> Snapshot | None:
    state = store.state()
    if state is None:
        return None
    mirrors = {side: Mirror(key, store.tasks(side), newest) for side, (key, newest) in state["mirrors"].items()}
    return Snapshot(state["project"], state["review_project"], people=state["people"], **mirrors)


def never_run(store: ProjectStore) -> LabeltrustError:
    return LabeltrustError(
        f"The store has no run of project {store.project_id} at {store.server}.\n"
        f"Start one with `labeltrust run {store.project_id}`, or point LABELTRUST_DB_URL at the store of your runs."
    )
