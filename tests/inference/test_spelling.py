import pytest

from tfls.language.spelling import closest_name


@pytest.mark.parametrize(
    ("written", "meant"),
    [("sise", "size"), ("retention_dyas", "retention_days"), ("quotaGb", "quota_gb"), ("retention", "retention_days")],
)
def test_a_slip_is_recognized(written, meant):
    assert closest_name(written, [meant, "other"]) == meant


@pytest.mark.parametrize(
    ("written", "other"),
    [
        ("ingress_rules", "egress_rules"),
        ("disable_logging", "enable_logging"),
        ("ipv6_cidr", "ipv4_cidr"),
        ("min_capacity", "max_capacity"),
        ("unencrypted", "encrypted"),
    ],
)
def test_a_similar_name_with_another_meaning_is_not(written, other):
    assert closest_name(written, [other]) is None
