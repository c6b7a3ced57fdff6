"""A column that is in a general copy only while an exception lasts."""

from dataclasses import replace

import pytest

from .insurer import ANN, Insurer, files_with


@pytest.mark.parametrize(("expiring", "rows"), [(["plan"], [("M-ann",)]), (["member", "plan"], [])])
def test_the_job_withdraws_it_after_the_last_day_with_no_deployment(tmp_path, expiring, rows):
    lake = Insurer(tmp_path).with_copy(suppress=False).deliver(1, ANN).run()
    excused = tuple((name, lake.now().date().isoformat()) for name in expiring)
    lake.members.configure(general_copy=replace(lake.members.dataset.general_copy, excused_until=excused))
    assert lake.run().copy() == [("M-ann", "gold")]

    assert lake.later(days=1).run().copy() == rows
    assert files_with(lake.copy_folder, ["gold"]) == []
