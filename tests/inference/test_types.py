"""Types, and the one type that several unify to."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.differential.agreement import fits
from tfls.types.encoding import constraint_from_json, type_to_json
from tfls.types.model import (
    BOOL,
    DYNAMIC,
    EMPTY_OBJECT,
    EMPTY_TUPLE,
    NULL,
    NUMBER,
    STRING,
    list_of,
    map_of,
    object_of,
    sequence_of,
    set_of,
    tuple_of,
    union_of,
)
from tfls.types.unify import is_convertible, unify
from tfls.values.convert import Converter
from tfls.values.join import join, plain_type
from tfls.values.model import unknown

CONCRETE = st.recursive(
    st.sampled_from([STRING, NUMBER, BOOL]),
    lambda inner: st.one_of(
        *(inner.map(collection) for collection in (list_of, set_of, map_of)),
        st.lists(inner, max_size=2).map(tuple_of),
        st.dictionaries(st.sampled_from("ab"), inner).map(object_of),
    ),
    max_leaves=4,
)


def test_equal_types_are_one_object():
    assert object_of({"a": STRING, "b": BOOL}) is object_of({"b": BOOL, "a": STRING})
    assert object_of({"a": STRING}) is not object_of({"a": STRING}, ["a"])


def test_a_union_is_flat_and_leaves_null_out():
    assert union_of([STRING, NULL, union_of([NUMBER, STRING])]).members == (STRING, NUMBER)
    assert union_of([STRING, DYNAMIC]) is DYNAMIC


@pytest.mark.parametrize(
    ("given_types", "common"),
    [
        ([NUMBER, STRING], STRING),
        ([NUMBER, BOOL], None),
        ([NUMBER, BOOL, STRING], STRING),
        ([tuple_of([NUMBER]), EMPTY_TUPLE], list_of(NUMBER)),
        ([set_of(NUMBER), list_of(STRING)], list_of(STRING)),
        ([object_of({"a": NUMBER}), object_of({"a": STRING})], object_of({"a": STRING})),
        ([object_of({"a": NUMBER, "b": STRING}), EMPTY_OBJECT], map_of(STRING)),
        ([EMPTY_TUPLE, EMPTY_OBJECT], None),
        ([sequence_of(NUMBER), list_of(STRING)], list_of(STRING)),
        ([DYNAMIC, NUMBER], DYNAMIC),
    ],
    ids=repr,
)
def test_unify(given_types, common):
    assert unify(given_types) is common


def test_before_0_15_a_tuple_takes_the_type_of_the_list_beside_it():
    given_types = [tuple_of([STRING]), list_of(NUMBER)]
    assert unify(given_types) is list_of(STRING)
    assert unify(given_types, before_0_15=True) is list_of(NUMBER)


@given(CONCRETE)
def test_json_keeps_a_type(type_):
    assert constraint_from_json(type_to_json(type_)) is type_


@given(CONCRETE, CONCRETE, st.booleans())
def test_both_types_convert_to_their_common_type(first, second, before_0_15):
    common = unify([first, second], before_0_15)
    assert common is None or all(is_convertible(type_, common, before_0_15) for type_ in (first, second))


@given(CONCRETE, CONCRETE)
def test_converting_to_the_common_type_gives_it(first, second):
    common = unify([first, second]) or first
    assert Converter().convert(unknown(first), common, implicit=True).type is common


@given(CONCRETE, CONCRETE)
def test_a_join_stands_for_both_sides(first, second):
    joined = type_to_json(plain_type(join(unknown(first), unknown(second)).type))
    assert fits(type_to_json(first), joined)
    assert fits(type_to_json(second), joined)
