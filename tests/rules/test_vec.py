"""Arithmetic on `Vec`."""

import pytest

from hordehost_director.rules import Vec

A, B = Vec(1, 2, 3), Vec(10, 20, 30)


def test_operators_work_as_on_vectors_from_either_side():
    plain = tuple(B)
    results = [A + B, A + plain, plain + A, B - A, plain - A, A * 2, 0.5 * B, -A]

    assert {type(each) for each in results} == {Vec}
    assert results == [
        *[(11, 22, 33)] * 3,
        *[(9, 18, 27)] * 2,
        (2, 4, 6),
        (5, 10, 15),
        (-1, -2, -3),
    ]


@pytest.mark.parametrize(
    "wrong", [lambda: A + 1, lambda: A - (1, 2), lambda: A * B, lambda: A * float("nan")]
)
def test_what_is_no_vector_operation_is_refused(wrong):
    with pytest.raises(ValueError, match=r"a Vec.* should be"):
        wrong()
