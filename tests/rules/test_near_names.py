import pytest

from tfls.rule_context.structure.near_names import near_miss

KNOWN = ["id", "url", "route_table", "ipv6_address", "password", "min_size"]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("ul", "url"),
        ("route__table", "route_table"),
        ("routetable", "route_table"),
        ("route_tbale", "route_table"),
        ("ipv_address", "ipv6_address"),
        ("ipv66_address", "ipv6_address"),
        ("ip", None),
        ("ipv4_address", None),
        ("password2", None),
        ("password_wo", None),
        ("max_size", None),
    ],
)
def test_a_slip_is_a_near_miss_and_a_plausible_new_name_is_not(name, meant):
    assert near_miss(name, KNOWN) == meant
