import pytest

from tests.testing import replay_walk


@pytest.mark.parametrize("make", [replay_walk.random_run, replay_walk.changed_run, replay_walk.prompt_walk])
@pytest.mark.parametrize("seed", range(1, 4))
def test_the_steps_of_a_replay_give_its_run(make, seed):
    engine, root_id, *draft = make(seed)
    assert replay_walk.said_of(engine, root_id, *draft)[root_id] is None
