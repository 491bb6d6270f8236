"""The pure comparisons behind each write."""

from hypothesis import given, settings
from hypothesis import strategies as st

from labeltrust.studio import overlaps, predictions, project_settings

seeded = settings(derandomize=True, deadline=None)

annotations = st.fixed_dictionaries(
    {
        "completed_by": st.integers(1, 4),
        "was_cancelled": st.booleans(),
        "ground_truth": st.booleans(),
        "result": st.just([]),
        "parent_prediction": st.none() | st.integers(1, 4),
    }
)
scored = st.fixed_dictionaries({"result": st.sampled_from([["a"], ["b"]]), "score": st.floats(0, 1)})
held = st.lists(st.tuples(scored, st.sampled_from(["labeltrust", "theirs"])), max_size=4).map(
    lambda pairs: [{"id": n, "model_version": version, **each} for n, (each, version) in enumerate(pairs, 1)]
)
tasks = st.fixed_dictionaries(
    {
        "overlap": st.integers(0, 9),
        "is_labeled": st.booleans(),
        "annotations": st.lists(annotations, max_size=6),
        "predictions": held,
    }
)


@seeded
@given(tasks, st.integers(0, 3))
def test_one_overlap_write_gives_the_task_its_room_and_a_second_is_never_needed(task, wanted):
    targets = {1: overlaps.places_taken(task) + wanted if wanted else 0}
    task |= overlaps.plan({1: task}, targets, 2).get(1, {})

    assert overlaps.plan({1: task}, targets, 2) == {}
    assert task["is_labeled"] == (wanted == 0) == (overlaps.people_on(task) >= task["overlap"])
    assert task["overlap"] - overlaps.places_taken(task) >= wanted or not wanted


@seeded
@given(tasks, st.none() | scored, st.booleans())
def test_only_our_own_uncopied_predictions_are_deleted_and_one_is_left_where_wanted(task, want, prelabels):
    writes = predictions.plan({1: task}, {1: want} if want else {}, 0.8, prelabels=prelabels)
    ours = {each["id"] for each in task["predictions"] if each["model_version"] == "labeltrust"}
    copied = ours & {each["parent_prediction"] for each in task["annotations"]}
    deleted = set(writes.delete.get(1, []))
    belongs = bool(want) and (not prelabels or len(ours) < len(task["predictions"]))

    assert deleted <= ours - copied
    assert len(ours - deleted) + len(writes.create) == max(belongs, len(copied))


def test_a_small_move_is_written_only_when_it_changes_the_decision():
    assert not predictions.moved(0.85, 0.86, 0.8)
    assert predictions.moved(0.85, 0.88, 0.8)
    assert predictions.moved(0.795, 0.805, 0.8)
    assert predictions.moved(0.999, 1, 0.8)


@seeded
@given(st.dictionaries(st.integers(1, 40), st.integers(1, 3)))
def test_undo_gets_back_every_overlap(overlap_of):
    project = dict.fromkeys(project_settings.MEANINGS) | {"maximum_annotations": 2}
    restore = project_settings.to_restore(project, [{"id": key, "overlap": n} for key, n in overlap_of.items()])
    odd = project_settings.restored_overlaps(restore)
    assert {key: odd.get(key, 2) for key in overlap_of} == overlap_of
