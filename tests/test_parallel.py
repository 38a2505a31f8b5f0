from phylomotif.parallel import Stage, local_workers


def test_a_stage_counts_its_steps_over_several_maps_and_expects_more():
    told = []
    with local_workers(2) as workers:
        stage = Stage("Squaring", workers, lambda *steps: told.append(steps))
        stage.later = 5
        assert list(stage.map(lambda number: number**2, iter([1, 2]))) == [1, 4]
        stage.later = 0
        assert list(stage.map(abs, [-3])) == [3]
    assert told == [("Squaring", *steps) for steps in [(0, 7), (1, 7), (2, 7), (2, 3), (3, 3)]]
