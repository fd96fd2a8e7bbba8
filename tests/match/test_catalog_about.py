import pytest

from hordehost_director.loading.loader import load_scenario
from hordehost_director.requests import catalog
from hordehost_director.scenario.bundled import builtin_scenarios


@pytest.mark.parametrize("name", builtin_scenarios())
def test_the_catalog_has_all_that_a_built_in_scenario_says_about_itself(name):
    query = catalog.Query(kind=["scenario"], id=[name])
    (entry,) = catalog.look_up(catalog.entries_for(), query)["entries"]

    about = load_scenario(name).scenario.about.model_dump(exclude={"label"})
    assert about.items() <= entry.items()
