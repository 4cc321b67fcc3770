"""Run as a script: migrates a site, makes a user for each role, and prints their sessions and tokens."""

import json
import sys

import django

PASSWORD = "a password for tests"


def main():
    django.setup()
    from django.contrib.auth.hashers import make_password
    from django.contrib.auth.models import User
    from django.test import Client

    from workflow_engine.access.tokens import issue_token
    from workflow_engine.store.schema import migrate
    from workflow_engine.users.roles import Role, grant

    migrate()
    hashed = make_password(PASSWORD)
    accounts = {}
    for name, role in [*zip(Role, Role, strict=True), *((name, Role.ANALYST) for name in sys.argv[1:])]:
        user = User.objects.create(username=name, password=hashed)
        grant(user, role)
        client = Client()
        client.force_login(user)
        accounts[name] = {"session": client.session.session_key, "token": issue_token(user, "tests")}
    print(json.dumps(accounts))


if __name__ == "__main__":
    main()
