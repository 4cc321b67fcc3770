import pytest

from workflow_engine.access.models import Token
from workflow_engine.access.tokens import issue_token, user_for_token


def test_a_token_finds_its_user_and_is_not_stored(user_with):
    user = user_with("worker")
    secret = issue_token(user)
    assert user_for_token(secret) == user
    assert secret not in str(Token.objects.values().get())


@pytest.mark.parametrize("mangle", [str.upper, lambda s: s[:10], lambda s: "", lambda s: s + "\0\ud800"])
def test_only_the_exact_token_counts(user_with, mangle):
    assert user_for_token(mangle(issue_token(user_with("worker")))) is None


def test_a_deactivated_users_token_does_not_work(user_with):
    user = user_with("worker")
    secret = issue_token(user)
    user.is_active = False
    user.save()
    assert user_for_token(secret) is None


def test_use_is_recorded_without_a_write_for_each_request(user_with, django_assert_num_queries):
    secret = issue_token(user_with("worker"))
    user_for_token(secret)
    assert Token.objects.get().last_used_at
    with django_assert_num_queries(1):
        user_for_token(secret)
