import pytest

from trackrecord.domain.agents import Owner


def test_a_copy_with_a_misspelt_field_is_an_error():
    assert Owner(name="acme").but(agent_count=2).agent_count == 2
    with pytest.raises(TypeError, match="Owner has no field agent_cuont"):
        Owner(name="acme").but(agent_cuont=2)
