"""Run as a script: migrates a site, makes a user for each role, and prints their sessions and tokens."""

import json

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
    for role in Role:
        user = User.objects.create(username=role, password=hashed)
        grant(user, role)
        client = Client()
        client.force_login(user)
        accounts[role] = {"session": client.session.session_key, "token": issue_token(user, "tests")}
    print(json.dumps(accounts))


if __name__ == "__main__":
    main()
